"""Builds this machine's wheel, archive and npm package from one compilation. Needs maturin."""

import argparse
import email
import json
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ALIASES = ["bbyg", "matryoshka"]
SHELLS = {
    "bash": "baba.bash",
    "elvish": "baba.elv",
    "fish": "baba.fish",
    "powershell": "_baba.ps1",
    "zsh": "_baba",
}
# Systems and processors are named as Node names them.
SYSTEM = sys.platform
PROCESSORS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64", "arm64": "arm64"}
PROGRAM = "baba.exe" if SYSTEM == "win32" else "baba"


@dataclass
class Release:
    version: str
    description: str
    processor: str
    program: bytes

    @property
    def name(self) -> str:
        return f"matryoshka-{self.version}-{SYSTEM}-{self.processor}"

    def stage(self, folder: Path) -> Path:
        """Puts the program and the licence in a new folder, and returns the program."""
        folder.mkdir()
        shutil.copy(HERE.parent / "LICENSE", folder)
        program = folder / PROGRAM
        program.write_bytes(self.program)
        program.chmod(0o755)
        return program


def build_wheel(profile: str, scratch: Path) -> Path:
    maturin = ["maturin", "build", "--profile", profile, "--out", str(scratch)]
    # These reach only the last link, so the libraries of an ordinary build are reused.
    rustc = ["-Cstrip=symbols"]
    if SYSTEM == "linux":
        maturin += ["--compatibility", "manylinux_2_17"]
        # A fixed address, for the reason in crates/cli/build.rs.
        rustc += ["-Ctarget-feature=+crt-static", "-Crelocation-model=static"]
    subprocess.run([*maturin, "--", *rustc], cwd=HERE, check=True)
    return next(scratch.glob("*.whl"))


def read_wheel(wheel: Path, processor: str) -> Release:
    with zipfile.ZipFile(wheel) as files:
        by_name = {path.rpartition("/")[2]: path for path in files.namelist()}
        about = email.message_from_bytes(files.read(by_name["METADATA"]))
        return Release(about["Version"], about["Summary"], processor, files.read(by_name[PROGRAM]))


def write_tar(folder: Path, file: Path) -> None:
    def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    with tarfile.open(file, "w:gz", compresslevel=6) as archive:
        archive.add(folder, folder.name, filter=without_owner)


def write_archive(release: Release, scratch: Path, out: Path) -> None:
    folder = scratch / release.name
    program = release.stage(folder)
    subprocess.run([program, "man", folder / "man1"], check=True, stdout=subprocess.DEVNULL)
    (folder / "completions").mkdir()
    for shell, file in SHELLS.items():
        script = subprocess.check_output([program, "completions", shell])
        (folder / "completions" / file).write_bytes(script)
    if SYSTEM == "win32":
        for alias in ALIASES:
            shutil.copy(program, folder / f"{alias}.exe")
        shutil.make_archive(str(out / release.name), "zip", scratch, release.name)
    else:
        for alias in ALIASES:
            (folder / alias).symlink_to(PROGRAM)
        write_tar(folder, out / f"{release.name}.tar.gz")


def write_npm_package(release: Release, scratch: Path, out: Path) -> None:
    """Each name is the program itself: there is no launcher, install script or dependency."""
    folder = scratch / "package"
    release.stage(folder)
    manifest = {
        "name": "matryoshka",
        "version": release.version,
        "description": release.description,
        "license": "MIT",
        "private": True,
        "os": [SYSTEM],
        "cpu": [release.processor],
        "bin": dict.fromkeys(["baba", *ALIASES], PROGRAM),
    }
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    write_tar(folder, out / f"{release.name}-npm.tgz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the three files")
    parser.add_argument("--profile", default="release", help="Cargo's profile (default: release)")
    args = parser.parse_args()
    processor = PROCESSORS.get(platform.machine().lower())
    if processor is None:
        parser.error(f"there is no package for {platform.machine()}; use `cargo install`")
    if shutil.which("maturin") is None:
        parser.error("maturin is not on PATH; install it with `pip install maturin`")

    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        wheel = build_wheel(args.profile, scratch)
        release = read_wheel(wheel, processor)
        write_archive(release, scratch, args.out)
        write_npm_package(release, scratch, args.out)
        shutil.copy(wheel, args.out)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: {failure}")
