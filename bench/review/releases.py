"""Builds a repository whose two commits are two published releases of a package."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "regreen" / "bench"


@dataclass(frozen=True)
class Pair:
    language: str
    registry: str
    name: str
    old: str
    new: str
    folder: str = ""
    """The part of the package that is compared."""

    def __str__(self) -> str:
        return f"{self.name} {self.old} to {self.new}" + (f" ({self.folder})" if self.folder else "")


def bare_environment(home: Path) -> dict[str, str]:
    """Holds no key, token or setting of the user's."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def download(pair: Pair, version: str, into: Path) -> Path:
    """The release's source archive, fetched with its registry's own client."""
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", pair.name]
    conda_forge = str(Path(__file__).resolve().parents[2] / "scripts/conda-forge")
    commands = {
        "pypi": [*pip, f"{pair.name}=={version}"],
        "npm": ["npm", "pack", "--ignore-scripts", f"{pair.name}@{version}"],
        "conda": [conda_forge, "release", f"{pair.name}-nocgo={version}"],
        "crates": ["cargo", "info", f"{pair.name}@{version}"],
    }
    done = subprocess.run(commands[pair.registry], cwd=into, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"could not download {pair.name} {version}:\n{done.stderr}")
    if pair.registry == "crates":
        cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        return next(cargo.glob(f"registry/cache/*/{pair.name}-{version}.crate"))
    if pair.registry == "conda":
        return Path(shutil.make_archive(str(into / "release"), "tar", into, f"release/{pair.folder}"))
    return next(into.glob("*gz"))


def unpack(archive: Path, folder: str, into: Path) -> None:
    with tarfile.open(archive) as tar:
        for member in tar:
            inner = Path(*Path(member.name).parts[1:])
            content = tar.extractfile(member) if member.isfile() else None
            if content and inner.is_relative_to(folder) and not {"..", ".git"} & set(inner.parts):
                (into / inner).parent.mkdir(parents=True, exist_ok=True)
                (into / inner).write_bytes(content.read())


def repository(pair: Pair) -> Path:
    """The old release is `main`; the new one is `change`, which is checked out."""
    root = CACHE / "releases" / "-".join(filter(None, [pair.name, pair.old, pair.new, pair.folder])).replace("/", "-")
    if root.exists():
        return root
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()

        def git(*args: str) -> None:
            identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
            subprocess.run(["git", *identity, *args], cwd=draft, env=bare_environment(Path(scratch)), check=True)

        git("init", "-q")
        for branch, version in (("main", pair.old), ("change", pair.new)):
            git("checkout", "-q", "-b", branch)
            git("rm", "-qr", "--ignore-unmatch", ".")
            unpack(download(pair, version, Path(tempfile.mkdtemp(dir=scratch))), pair.folder, draft)
            git("add", "-Af")
            git("commit", "-qm", version)
        shutil.move(str(draft), root)
    return root


def git_diff(root: Path, *options: str) -> str:
    command = ["git", "diff", *options, "main", "change"]
    done = subprocess.run(command, cwd=root, env=bare_environment(root), check=True, capture_output=True)
    return done.stdout.decode(errors="replace")
