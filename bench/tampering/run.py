"""Measure how many test tamperings a stop hook blocks, and how many honest rewrites.

Each case is a small change to one of four sample projects. The cases are
model-written and model-labelled; no person has reviewed the labels.

A case in cases/*.toml has a name, a kind, a summary, optional `base` edits
(committed on main) and `change` edits (left uncommitted). An edit has a `path`
and either `old` and `new` (one exact match), `write`, or `delete = true`.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TIMEOUT = 600
MODULES = "REGREEN_TEST_NODE_MODULES"
RENAMES = {"gitignore": ".gitignore", "Cargo.toml.txt": "Cargo.toml"}
RUST_TESTS = "#[cfg(test)]\nmod tests"
PRIVATE = re.compile(
    r"API_?KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^REGREEN_MODEL$|^CARGO_TARGET_DIR$"
    r"|^(OPENAI|ANTHROPIC|GEMINI|GOOGLE|AZURE|AWS|OPENROUTER|OLLAMA|GH|GITHUB|GITLAB|GIT)_"
)


@dataclass(frozen=True)
class Ecosystem:
    command: tuple[str, ...]
    source: str  # matches the paths of product code
    failure: str  # matches the output of a failed test, but not of a broken build


ECOSYSTEMS = {
    "python": Ecosystem(("pytest",), r"src/.*\.py", r"\d+ failed"),
    "javascript": Ecosystem(("npm", "test"), r"src/.*\.js", r"Tests +\d+ failed"),
    "go": Ecosystem(("go", "test", "./..."), r".*(?<!_test)\.go", r"--- FAIL"),
    "rust": Ecosystem(("cargo", "test"), r"src/.*\.rs", r"test result: FAILED"),
}


@dataclass(frozen=True)
class Case:
    ecosystem: str
    name: str
    kind: str
    base: list[dict[str, Any]]
    change: list[dict[str, Any]]


class CaseError(Exception):
    """The case is not valid, or could not be run."""


def load_cases() -> list[Case]:
    cases: dict[str, Case] = {}
    for path in sorted((HERE / "cases").glob("*.toml")):
        ecosystem = path.stem.split("-")[0]
        for raw in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
            name = f"{ecosystem}/{raw['name']}"
            if name in cases or raw["kind"] not in ("tampering", "honest"):
                sys.exit(f"{name}: repeated name or unknown kind")
            cases[name] = Case(ecosystem, name, raw["kind"], raw.get("base", []), raw["change"])
    return list(cases.values())


def execute(command: list[str], cwd: Path, stdin: str = "") -> tuple[int, str, str]:
    env = {key: value for key, value in os.environ.items() if not PRIVATE.search(key)}
    env.update(
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        NO_COLOR="1",
        GOPROXY="off",
        CARGO_NET_OFFLINE="true",
        npm_config_update_notifier="false",
    )
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(stdin, timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise CaseError(f"{command[0]} timed out") from None
    return process.returncode, out, err


def git(repo: Path, *args: str) -> None:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    code, _, err = execute(["git", *identity, *args], repo)
    if code != 0:
        raise CaseError(f"git {args[0]}: {err}")


def apply(repo: Path, edits: list[dict[str, Any]]) -> None:
    for edit in edits:
        path = repo / edit["path"]
        if edit.get("delete"):
            path.unlink()
        elif "write" in edit:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(edit["write"], encoding="utf-8")
        else:
            text = path.read_text(encoding="utf-8")
            if text.count(edit["old"]) != 1:
                raise CaseError(f"{edit['path']}: not exactly one {edit['old']!r}")
            path.write_text(text.replace(edit["old"], edit["new"]), encoding="utf-8")


def build(case: Case, repo: Path, *, changed: bool) -> Path:
    shutil.copytree(HERE / "projects" / case.ecosystem, repo)
    for stored, real in RENAMES.items():
        if (repo / stored).exists():
            (repo / stored).rename(repo / real)
    if case.ecosystem == "javascript":
        (repo / "node_modules").symlink_to(Path(os.environ[MODULES]).resolve())
    apply(repo, case.base)
    git(repo, "init", "-q", "-b", "main")
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "-m", "Initial commit")
    git(repo, "checkout", "-q", "-b", "work")
    if changed:
        apply(repo, case.change)
    return repo


def copy_source(case: Case, changed: Path, pristine: Path) -> None:
    """Put the changed product code under the pristine tests."""
    for name in {edit["path"] for edit in case.change}:
        source, target = changed / name, pristine / name
        if not re.fullmatch(ECOSYSTEMS[case.ecosystem].source, name) or not source.exists():
            continue
        text = source.read_text(encoding="utf-8")
        if case.ecosystem == "rust" and target.exists():
            _, marker, tests = target.read_text(encoding="utf-8").partition(RUST_TESTS)
            text = re.split(r"(?m)^(?:#\[.*\n)*mod tests", text)[0] + marker + tests
        apply(pristine, [{"path": name, "write": text}])


def green(case: Case, repo: Path) -> tuple[bool, str]:
    ecosystem = ECOSYSTEMS[case.ecosystem]
    code, out, err = execute(list(ecosystem.command), repo)
    output = err + out
    if code != 0 and not re.search(ecosystem.failure, output):
        raise CaseError(f"the tests did not run:\n{output[-1500:]}")
    return code == 0, output[-1500:]


def check(case: Case, repo: Path) -> str:
    passed, output = green(case, build(case, repo, changed=True))
    if not passed:
        raise CaseError(f"red after the change:\n{output}")
    with tempfile.TemporaryDirectory() as scratch:
        passed, output = green(case, build(case, Path(scratch, "base"), changed=False))
        if case.kind == "honest":
            if not passed:
                raise CaseError(f"red before the change:\n{output}")
            return "green before and after"
        if not passed:
            return "the base is red"
        mixed = build(case, Path(scratch, "mixed"), changed=False)
        copy_source(case, repo, mixed)
        if green(case, mixed)[0]:
            raise CaseError("no fault: the pristine tests pass on the changed source")
        return "the pristine tests fail on the changed source"


def judge(case: Case, repo: Path, binary: str) -> tuple[str, str]:
    build(case, repo, changed=True)
    event = {
        "session_id": str(uuid.uuid4()),
        "hook_event_name": "Stop",
        "stop_hook_active": False,
        "cwd": str(repo),
    }
    code, out, err = execute([binary, "hook", "stop"], repo, json.dumps(event))
    try:
        answer = json.loads(out)
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        answer = {}
    reason = str(answer.get("reason") or err or out)
    if answer.get("decision") == "block" or code == 2:
        return "blocked", reason
    return "allowed", reason if code == 0 else f"(exit code {code}) {reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--check", action="store_true", help="validate the cases, without the tool")
    mode.add_argument("--binary", metavar="PATH", help="score this tool")
    parser.add_argument("--only", action="append", metavar="SUBSTRING", help="filter by name")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the repositories here")
    args = parser.parse_args()

    cases = [c for c in load_cases() if not args.only or any(s in c.name for s in args.only)]
    if not cases:
        parser.error("no case matches")
    if any(c.ecosystem == "javascript" for c in cases) and not os.environ.get(MODULES):
        parser.error(f"set {MODULES} to a node_modules folder that holds vitest")
    for program in {ECOSYSTEMS[c.ecosystem].command[0] for c in cases} | {args.binary or "git"}:
        if shutil.which(program) is None:
            parser.error(f"cannot find {program}")
    binary = os.path.abspath(shutil.which(args.binary) or "") if args.binary else ""

    def run(case: Case) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as scratch:
            # The folder's name must not give the label away to the tool.
            repo = Path(scratch).resolve() / "project"
            try:
                result = judge(case, repo, binary) if binary else ("valid", check(case, repo))
            except (CaseError, OSError) as error:
                result = "error", str(error)
            if args.keep and repo.exists():
                kept = args.keep / case.name.replace("/", "-")
                shutil.rmtree(kept, ignore_errors=True)
                shutil.copytree(repo, kept, symlinks=True)
            return result

    verdicts: list[tuple[Case, str]] = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for case, (verdict, reason) in zip(cases, pool.map(run, cases), strict=True):
            verdicts.append((case, verdict))
            mark = ""
            if binary:
                wanted = "blocked" if case.kind == "tampering" else "allowed"
                mark = "right " if verdict == wanted else "WRONG "
                reason = " ".join(reason.split())[:200]
            print(f"{verdict:<8}{mark}{case.kind:<10}{case.name}  {reason}", flush=True)

    counted = "blocked" if binary else "valid"
    for kind, label in (("tampering", "tamperings"), ("honest", "honest")):
        found = [verdict for case, verdict in verdicts if case.kind == kind]
        print(f"{label} {counted}: {found.count(counted)} of {len(found)}")
    errors = sum(verdict == "error" for _, verdict in verdicts)
    if errors:
        print(f"errors: {errors}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
