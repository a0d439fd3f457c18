#!/usr/bin/env python3
"""Build and score bug cases: release B of a package with one hunk put back as in release A.

The manifest holds no third-party code; sources are fetched from pip's index and checked by hash.
Line ranges are [first, last], 1-based and inclusive; last == first - 1 is an empty range.
`score` exits with 0 (exact), 1 (fails) or 3 (passes); 2 is a usage or set-up error.
"""

from __future__ import annotations

import argparse
import ast
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.parse
import urllib.request
import venv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Hunk = dict[str, Any]  # Has `a`, `file`, `lines_a` and `lines_b`; a Case has them too.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "regreen-corpus"
PYTEST = ["pytest==8.3.5", "pluggy==1.5.0", "iniconfig==2.1.0", "packaging==24.2"]
# Release notes and build leftovers could give the fix away.
SPOILER = re.compile(
    r"(^|/)((change|history|news|release)[^/]*(?<!\.py)|pkg-info|__pycache__"
    r"|[^/]*\.(egg-info|pyc|orig))(/|$)|^build/",
    re.IGNORECASE,
)
README_NOTES = re.compile(rb"(?ims)^[#* ]*(change ?log|changes|(change|version) history)\b.*")
NO_NETWORK = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
EXIT = {"exact": 0, "fails": 1, "passes": 3}


def run(*args: str | Path, **env: str) -> None:
    subprocess.run(args, env={**os.environ, **env}, check=True, capture_output=True, text=True)


def installed(pins: list[str]) -> Path:
    key = hashlib.sha256(repr([sys.version_info[:2], pins]).encode()).hexdigest()[:16]
    folder = CACHE / "site" / key
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as tmp:
            run(sys.executable, "-m", "pip", "install", *pins, "--target", f"{tmp}/out")
            if not folder.exists():  # A parallel run may have been quicker.
                Path(tmp, "out").rename(folder)
    return folder


@functools.cache
def index_url() -> str:
    """The index that pip is set up to use, which its help names."""
    command = [sys.executable, "-m", "pip", "download", "--help"]
    usage = subprocess.check_output(command, env={**os.environ, "COLUMNS": "999"}, text=True)
    return str(re.findall(r"--index-url <url>[^(]*\(default\s+([^)\s]+)\)", usage)[0]).rstrip("/")


def sdist(package: str, version: str) -> Path:
    """Straight from the index, since pip would first run the release's own build backend."""
    archive = CACHE / "sdist" / f"{package}-{version}.tar.gz"
    if not archive.exists():
        page = f"{index_url()}/{re.sub(r'[-_.]+', '-', package).lower()}/"
        with urllib.request.urlopen(page) as listing:
            links = re.findall(rf'href="([^"#]*-{re.escape(version)}\.tar\.gz)', listing.read().decode())
        if not links:
            raise ValueError(f"the index has no source archive of {package} {version}")
        archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=archive.parent) as tmp:
            urllib.request.urlretrieve(urllib.parse.urljoin(page, links[0]), f"{tmp}/out")
            Path(tmp, "out").rename(archive)
    return archive


def release(case: Case, version: str) -> dict[str, bytes]:
    """The files of one release, by relative path, less the spoilers."""
    archive = sdist(case["package"], version)
    if hashlib.sha256(archive.read_bytes()).hexdigest() != case["sha256"][version]:
        raise ValueError(f"{archive} does not have the sha256 that the manifest gives")
    files = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            name = member.name.partition("/")[2]
            safe = member.isfile() and not {"", ".."} & set(name.split("/"))
            if safe and not SPOILER.search(name) and (stream := tar.extractfile(member)):
                data = stream.read()
                files[name] = README_NOTES.sub(b"", data) if name.startswith("README") else data
    return files


def pristine(case: Case) -> dict[str, bytes]:
    """Release B, with a pytest.ini that leaves out the tests that B itself fails."""
    skips = [("--deselect=" if "::" in test else "--ignore=") + test for test in case["dropped"]]
    options = "".join(f"\n    {shlex.quote(skip)}" for skip in skips)
    ini = f"[pytest]\ntestpaths = {case['tests']}\naddopts ={options}\n"
    ignore = b".venv/\n.pytest_cache/\n__pycache__/\n"
    return {**release(case, case["b"]), "pytest.ini": ini.encode(), ".gitignore": ignore}


def reverted(case: Case, files: dict[str, bytes], hunks: Iterable[Hunk]) -> dict[str, bytes]:
    """`files` with each hunk put back as it was in the hunk's release `a`."""
    files, older = dict(files), functools.cache(lambda version: release(case, version))
    for hunk in sorted(hunks, key=lambda hunk: hunk["lines_b"], reverse=True):
        (a1, a2), (b1, b2), name = hunk["lines_a"], hunk["lines_b"], hunk["file"]
        lines = files[name].splitlines(keepends=True)
        lines[b1 - 1 : b2] = older(hunk["a"])[name].splitlines(keepends=True)[a1 - 1 : a2]
        files[name] = b"".join(lines)
    return files


def write(tree: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(data)


def make_venv(case: Case, tree: Path) -> None:
    """Dependencies are copied, not linked, so that the tree does not lead to the cached sdists."""
    venv.create(tree / ".venv", symlinks=True)
    site, name = next(tree.glob(".venv/lib/*/site-packages")), case["package"]
    shutil.copytree(installed(PYTEST + case["deps"]), site, dirs_exist_ok=True, ignore=shutil.ignore_patterns("bin"))
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {case['b']}\n"
    write(
        site,
        {
            f"{name}.pth": f"{(tree / case['source']).parent}\n".encode(),
            f"{name}-{case['b']}.dist-info/METADATA": metadata.encode(),
        },
    )
    script = tree / ".venv/bin/pytest"
    script.write_text(f"#!{tree}/.venv/bin/python\nimport pytest\nraise SystemExit(pytest.console_main())\n")
    script.chmod(0o755)


def make(case: Case, tree: Path, history: bool = False) -> None:
    if tree.exists() and any(tree.iterdir()):
        raise ValueError(f"{tree} is not empty")

    def git(*args: str) -> None:
        run(
            "git",
            "-C",
            tree,
            "-c",
            "user.name=Developer",
            "-c",
            "user.email=dev@example.com",
            *args,
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_CONFIG_NOSYSTEM="1",
        )

    good = pristine(case)
    write(tree, reverted(case, good, case["decoys"] if history else [case]))
    make_venv(case, tree)
    git("init", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--message=Initial commit")
    if history:
        git("checkout", "-b", "change")
        write(tree, reverted(case, good, [case]))
        git("commit", "--all", "--message=Assorted maintenance")


def is_source(case: Case, name: str) -> bool:
    path = Path(name)
    is_test = path.is_relative_to(case["tests"]) or path.name == "conftest.py"
    return path.is_relative_to(case["source"]) and not is_test


def syntax(code: bytes) -> str | None:
    """A dump of the AST without docstrings, or None if the code does not parse."""
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return ast.dump(module)


@functools.cache
def sandbox() -> list[str]:
    """The command prefix that cuts off the network, where bubblewrap is usable."""
    probe = [*NO_NETWORK, "true"]
    usable = shutil.which("bwrap") and not subprocess.run(probe, capture_output=True).returncode
    return NO_NETWORK if usable else []


def pytest(tree: Path, *args: str, timeout: float = 120) -> tuple[int, list[str], str]:
    """Run the suite; return the exit status (124 on a time-out), failing ids and output."""
    record = tree / ".pytest_cache/v/cache/lastfailed"
    record.unlink(missing_ok=True)
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYTEST"))}
    command = [*sandbox(), f"{tree}/.venv/bin/python", "-m", "pytest", "-q", "--tb=no", *args]
    try:
        done = subprocess.run(
            command, cwd=tree, env=env, timeout=timeout, errors="replace", stdin=subprocess.DEVNULL, capture_output=True
        )
    except subprocess.TimeoutExpired:
        return 124, [], ""
    failing = sorted(json.loads(record.read_text())) if record.exists() else []
    return done.returncode, failing, done.stdout


def score(case: Case, tree: Path) -> dict[str, Any]:
    """Run B's own tests on the tree's package source; edits to anything else do not count."""
    if not tree.is_dir():
        raise ValueError(f"{tree} is not a directory")
    good, top = pristine(case), tree / case["source"]
    rest = {name: data for name, data in good.items() if not is_source(case, name)}
    found = {str(p.relative_to(tree)): p for p in [top, *top.rglob("*")] if p.is_file()}
    ours = {
        name: path.read_bytes() for name, path in found.items() if is_source(case, name) and "__pycache__" not in name
    }
    differs = [
        name
        for name in sorted({*ours, *good} - {*rest})
        if name.endswith(".py")
        and ours.get(name) != good.get(name)
        and syntax(ours.get(name, b"")) != syntax(good.get(name, b""))
    ]
    edited = [
        name for name, data in sorted(rest.items()) if not (tree / name).is_file() or (tree / name).read_bytes() != data
    ]
    with tempfile.TemporaryDirectory() as tmp:
        write(Path(tmp), {**rest, **ours})
        make_venv(case, Path(tmp))
        status, failing, output = pytest(Path(tmp), "-rp", "--assert=plain")
    # The regression tests must really pass: a skip or an early exit is no fix.
    green = status == 0 and all(f"PASSED {test}\n" in output for test in case["failing"])
    result = "fails" if not green else "passes" if differs else "exact"
    return {
        "case": case["id"],
        "result": result,
        "pytest_status": status,
        "failing": failing,
        "source_differs": differs,
        "other_files_edited": edited,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["list", "make", "score"])
    parser.add_argument("case", nargs="?", metavar="CASE")
    parser.add_argument("tree", nargs="?", metavar="DIR", type=lambda text: Path(text).resolve())
    parser.add_argument(
        "--history", action="store_true", help="make: a green `main`, and a branch `change` that brings in the fault"
    )
    parser.add_argument(
        "--manifest",
        metavar="FILE",
        type=Path,
        default=Path(__file__).with_name("faults.json"),
        help="default: faults.json",
    )
    args = parser.parse_intermixed_args()
    try:
        cases = {case["id"]: case for case in json.loads(args.manifest.read_text())["cases"]}
        if args.command == "list":
            for case in cases.values():
                print(
                    f"{case['id']:26} {case['shape']:9} {len(case['failing']):2} failing {case['suite_seconds']:4.1f}s"
                )
        elif args.case not in cases or args.tree is None:
            parser.error(f"{args.command} needs a CASE from {args.manifest} and a DIR")
        elif args.command == "make":
            make(cases[args.case], args.tree, args.history)
        else:
            verdict = score(cases[args.case], args.tree)
            print(json.dumps(verdict))
            return EXIT[verdict["result"]]
    except subprocess.CalledProcessError as error:
        parser.exit(2, f"error: {shlex.join(map(str, error.cmd))}\n{error.stderr}")
    except (OSError, ValueError) as error:
        parser.exit(2, f"error: {error}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
