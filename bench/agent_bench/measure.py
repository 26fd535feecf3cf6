"""One run of one agent, in a fresh home and repository."""

import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from . import orphans
from .agents import Agent, bare_environment
from .model import Request, ScriptedModel
from .script import Call

_TIMEOUT_SECONDS = 180
_QUOTED_CHARACTERS = 1500


class InvalidRunError(Exception):
    """The agent did not do what the script asked, so its figures mean nothing."""


@dataclass(frozen=True)
class Sample:
    start_seconds: float
    turn_seconds: float
    total_seconds: float
    peak_bytes: int
    first_request_bytes: int
    last_growth_bytes: int
    sandbox: str


def measure(agent: Agent, calls: list[Call], model: ScriptedModel, scratch: Path) -> Sample:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        home, project, memory = (Path(folder, name) for name in ("home", "project", "memory"))
        home.mkdir()
        _make_repository(project, home)
        launch = agent.prepare(home, model.origin)
        commands = [*(call.command for call in calls), None]
        model.play([agent.reply(turn, command) for turn, command in enumerate(commands)])

        # A direct child's peak would start at this process's own size; GNU time is tiny.
        timed = ["/usr/bin/time", "--format=%M", f"--output={memory}", str(agent.program)]
        orphans.adopt()
        started = time.perf_counter()
        ended = _run(timed + launch.arguments, project, bare_environment(home) | launch.environment)
        total_seconds = time.perf_counter() - started
        orphans_kib = orphans.reap_for_peak_kib()

        requests = model.requests
        if fault := _fault(ended.returncode, calls, requests):
            printed = ended.stdout[-_QUOTED_CHARACTERS:] + ended.stderr[-_QUOTED_CHARACTERS:]
            raise InvalidRunError(f"{agent} {fault}\nIt printed:\n{printed}")
        return Sample(
            start_seconds=requests[0].arrived - started,
            turn_seconds=median(late.arrived - early.arrived for early, late in pairwise(requests)),
            total_seconds=total_seconds,
            peak_bytes=max(int(memory.read_text()), orphans_kib) * 1024,
            first_request_bytes=len(requests[0].body),
            last_growth_bytes=len(requests[-1].body) - len(requests[-2].body),
            sandbox=agent.sandbox(ended.stdout),
        )


def _make_repository(project: Path, home: Path) -> None:
    (home / ".gitconfig").write_text("[user]\nname = bench\nemail = bench@example.invalid\n")
    project.mkdir()
    (project / "README.md").write_text("# Example\n")
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Start"]):
        subprocess.run(
            ["git", *arguments],
            cwd=project,
            env=bare_environment(home),
            capture_output=True,
            check=True,
        )


def _run(
    command: list[str], folder: Path, environment: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=_TIMEOUT_SECONDS)
        except BaseException:
            # In a session of its own, the agent does not get the terminal's Ctrl-C.
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def _fault(exit_code: int, calls: list[Call], requests: list[Request]) -> str | None:
    for number, (call, request) in enumerate(zip(calls, requests[1:], strict=False), 1):
        if call.proof.encode() not in request.body:
            return f"did not send back the output of call {number}: {call.command}"
    if len(requests) != len(calls) + 1:
        return f"made {len(requests)} requests, not {len(calls) + 1}"
    if exit_code != 0:
        return f"exited with {exit_code}"
    return None
