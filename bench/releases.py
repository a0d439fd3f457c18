"""Fetches published releases, and builds a repository whose two commits are two of them."""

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


CLICK = Pair("Python", "pypi", "click", "8.1.8", "8.2.0")


def bare_environment(home: Path) -> dict[str, str]:
    """Holds no key, token or setting of the user's."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def git(root: Path, *args: str) -> str:
    command = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0", *args]
    done = subprocess.run(command, cwd=root, env=bare_environment(Path(os.devnull)), check=True, stdout=subprocess.PIPE)
    return done.stdout.decode(errors="replace")


def commit(root: Path) -> None:
    """Commits everything, starting a repository if there is none."""
    if not (root / ".git").exists():
        git(root, "init", "-qb", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Work")


def download(registry: str, name: str, version: str, into: Path) -> Path:
    """The release's source archive, fetched with its registry's own client."""
    commands = {
        "pypi": [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, f"{name}=={version}"],
        "npm": ["npm", "pack", "--ignore-scripts", f"{name}@{version}"],
        "conda": [str(Path(__file__).resolve().parents[1] / "scripts/conda-forge"), "env", f"{name}-nocgo={version}"],
        "crates": ["cargo", "info", f"{name}@{version}"],
        # Go's packages hold their source and tests, in whichever version this Debian has.
        "debian": ["sh", "-c", 'apt-get download "$0" && dpkg-deb -x ./*.deb . && tar -czf release.tgz usr', name],
    }
    done = subprocess.run(commands[registry], cwd=into, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"could not download {name} {version}:\n{done.stderr}")
    if registry == "crates":
        cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        return next(cargo.glob(f"registry/cache/*/{name}-{version}.crate"))
    if registry == "conda":
        return Path(shutil.make_archive(str(into / "release"), "tar", into, f"env/{name}/src"))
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
        git(draft, "init", "-q")
        for branch, version in (("main", pair.old), ("change", pair.new)):
            git(draft, "checkout", "-q", "-b", branch)
            git(draft, "rm", "-qr", "--ignore-unmatch", ".")
            unpack(download(pair.registry, pair.name, version, Path(tempfile.mkdtemp(dir=scratch))), pair.folder, draft)
            git(draft, "add", "-Af")
            commit(draft)
        shutil.move(str(draft), root)
    return root
