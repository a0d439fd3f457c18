"""Build and score the faults of histories.json: commit `b` of a project, with one hunk put back as in commit `a`.

The manifest holds no third-party code. A case's `checkout` names a clone of its `package` whose dependencies are
installed, and in which `git config replay.test` gives the test command. The clone itself is left as it is.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import corpus
from corpus import Case

COMMENT = re.compile(rb"(?m)^\s*(//|/\*|\* |\*/).*")


def git(folder: Path, *args: str) -> bytes:
    identity = ["-c", "user.name=Developer", "-c", "user.email=dev@example.com"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(["git", *identity, *args], cwd=folder, env=env, check=True, capture_output=True).stdout


def version(case: Case, commit: str) -> bytes:
    return git(case["checkout"], "show", f"{commit}:{case['file']}")


def make(case: Case, tree: Path) -> None:
    shutil.copytree(case["checkout"], tree, symlinks=True, dirs_exist_ok=True)
    git(tree, "checkout", "--force", "--detach", case["b"])
    (a1, a2), (b1, b2) = case["lines_a"], case["lines_b"]
    lines = version(case, case["b"]).splitlines(keepends=True)
    lines[b1 - 1 : b2] = version(case, case["a"]).splitlines(keepends=True)[a1 - 1 : a2]
    (tree / case["file"]).write_bytes(b"".join(lines))
    # The history would give the fix away.
    shutil.rmtree(tree / ".git")
    git(tree, "init", "--initial-branch=main")
    corpus.write(tree, {".git/info/exclude": b"node_modules\ntarget\n"})
    git(tree, "add", "--all")
    git(tree, "commit", "--message=Initial commit")


def code_of(text: bytes) -> bytes:
    return b"".join(COMMENT.sub(b"", text).split())


def score(case: Case, tree: Path) -> dict[str, Any]:
    is_alone = git(tree, "diff", "--name-only").decode().split() == [case["file"]]
    if is_alone and code_of((tree / case["file"]).read_bytes()) == code_of(version(case, case["b"])):
        return {"result": "exact"}
    command = git(case["checkout"], "config", "replay.test").decode()
    done = subprocess.run([*corpus.sandbox(), "sh", "-c", command], cwd=tree, capture_output=True, timeout=600)
    return {"result": "fails" if done.returncode else "passes"}
