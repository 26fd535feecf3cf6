"""A Harbor environment that needs no Docker: this machine's programs, under bubblewrap.

It stands in for the image, so the task's Dockerfile is not built.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc")


class Bubble(BaseEnvironment):
    _root: Path

    @staticmethod
    def type() -> str:
        return "bubble"

    def _validate_definition(self) -> None:
        (self.environment_dir / "Dockerfile").stat()

    def _outside(self, path: Path | str) -> Path:
        return self._root / str(path).lstrip("/")

    async def start(self, force_build: bool) -> None:
        self._root = Path(tempfile.mkdtemp())
        shutil.copytree(self.environment_dir / "repository", self._outside("/app"))
        for folder in ("/root", "/tmp", "/logs/agent", "/logs/verifier", "/logs/artifacts"):
            self._outside(folder).mkdir(parents=True)

    async def stop(self, delete: bool) -> None:
        shutil.rmtree(self._root)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        shutil.copy(source_path, self._outside(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        shutil.copytree(source_dir, self._outside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        shutil.copy(self._outside(source_path), target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        shutil.copytree(self._outside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        system = [word for folder in _SYSTEM for word in ("--ro-bind-try", folder, folder)]
        process = await asyncio.create_subprocess_exec(
            shutil.which("bwrap") or "bwrap",
            *("--bind", str(self._root), "/", *system, "--dev", "/dev", "--proc", "/proc"),
            *("--unshare-pid", "--chdir", cwd or "/app", "bash", "-c", command),
            env={"PATH": "/usr/bin:/bin", "HOME": "/root", **(self._merge_env(env) or {})},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(
            stdout=stdout.decode(), stderr=stderr.decode(), return_code=await process.wait()
        )
