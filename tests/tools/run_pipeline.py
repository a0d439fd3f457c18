"""Runs the steps of a GitHub workflow or a GitLab template, each job in a fresh clone of `origin`.

Usage: run_pipeline.py FILE ACTION_FOLDER. Prints a line a job. Conditions on jobs are taken as met. Checkout,
caches and artifacts are stood in for, and so is building regreen, which is on PATH.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

PIPELINE, ACTION = yaml.safe_load(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
ORIGIN = subprocess.check_output(["git", "remote", "get-url", "origin"], text=True).strip()
TOKEN = os.environ.pop("GITHUB_TOKEN", None) or os.environ.pop("GITLAB_TOKEN")
WORK = Path(tempfile.mkdtemp(dir="..")).resolve()


def shell(script, folder, env):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | env, stdout=sys.stderr).returncode


def check_out(folder, commit, whole):
    depth = "" if whole else "--depth 1 --branch change"
    assert not shell(f"git clone -q {depth} file://{ORIGIN} . && git checkout -q --detach {commit}", folder, {})


def expand(value, context):
    def look_up(match):
        found = context
        for name in match[1].split("."):
            found = found.get(name, "") if name != "secrets" else {}
        return str(found)

    return re.sub(r"\$\{\{ (\S+) \}\}", look_up, str(value).lower() if isinstance(value, bool) else str(value))


def run_action(inputs, folder, env, context):
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    assert set(inputs) <= set(action["inputs"])
    context = context | {"inputs": {name: it["default"] for name, it in action["inputs"].items()} | inputs, "steps": {}}
    for step in action["runs"]["steps"]:
        if "if" in step:
            name, operator, wanted = step["if"].split()
            if (expand("${{ " + name + " }}", context) == wanted.strip("'")) != (operator == "=="):
                continue
        outputs = Path(tempfile.mkstemp(dir=WORK)[1])
        own = {name: expand(value, context) for name, value in step.get("env", {}).items()}
        own |= {"GITHUB_ACTION_PATH": str(ACTION), "GITHUB_OUTPUT": str(outputs)}
        if code := shell(step["run"], folder, env | own):
            return code
        context["steps"][step.get("id")] = {"outputs": dict(it.split("=") for it in outputs.read_text().split())}
    return 0


def run_github_job(job, matrix, total):
    folder, temp = Path(tempfile.mkdtemp(dir=WORK)), tempfile.mkdtemp(dir=WORK)
    can_write = "write" in job.get("permissions", PIPELINE["permissions"]).values()
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text())
    github = {"event": event, "token": TOKEN if can_write else "read-only"}
    context = {"github": github, "runner": {"temp": temp}, "matrix": matrix, "strategy": {"job-total": total}}
    for step in job["steps"]:
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        match step["uses"].split("@")[0]:
            case "actions/checkout":
                assert given["persist-credentials"] == "false"
                check_out(folder, given["ref"], given.get("fetch-depth") == "0")
            case "actions/upload-artifact":
                (WORK / given["name"]).mkdir()
                shutil.copy(given["path"], WORK / given["name"])
            case "actions/download-artifact":
                for artifact in WORK.glob(given.get("pattern") or given["name"]):
                    shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
            case "OWNER/regreen":
                env = {name: expand(value, context) for name, value in step.get("env", {}).items()}
                if code := run_action(given, folder, env | {"RUNNER_TEMP": temp}, context):
                    return code, can_write
            case other:
                assert other == "actions/cache", other
    return 0, can_write


def run_gitlab_job(job):
    folder, shared = Path(tempfile.mkdtemp(dir=WORK)), WORK / "artifacts"
    if not shared.exists():
        (shared / "bin").mkdir(parents=True)
        (shared / "bin/regreen").symlink_to(shutil.which("regreen"))
        (shared / ".gitignore").write_text("*\n")
    check_out(folder, os.environ["CI_COMMIT_SHA"], PIPELINE[job["extends"]]["variables"]["GIT_DEPTH"] == "0")
    (folder / ".regreen-tool").symlink_to(shared)
    can_write = "environment" in job
    return shell("\n".join(job["script"]), folder, {"GITLAB_TOKEN": TOKEN} if can_write else {}), can_write


def show(name, code, can_write):
    print(f"{name}: exit {code}" + (", can write" if can_write else ""))


for name, job in PIPELINE.get("jobs", PIPELINE).items():
    if "steps" in job:
        shards = job.get("strategy", {}).get("matrix", {}).get("shard", [None])
        for shard in shards:
            show(name, *run_github_job(job, {"shard": shard}, len(shards)))
    elif "script" in job and name != "regreen-install":
        show(name, *run_gitlab_job(job))
