"""Runs the steps of GitHub workflows or a GitLab template, each job in a fresh clone of `origin`.

Usage: run_pipeline.py ACTION_FOLDER BINARY FILE... Prints a line a job. Conditions on jobs are taken as met.
Checkout, caches and artifacts are stood in for. The jobs install regreen from a release that is made here.
"""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

ACTION, BINARY, *FILES = map(Path, sys.argv[1:])
ORIGIN = subprocess.check_output(["git", "remote", "get-url", "origin"], text=True).strip()
TOKEN = os.environ.pop("GITHUB_TOKEN", None) or os.environ.pop("GITLAB_TOKEN")
WORK = Path(tempfile.mkdtemp(dir="..")).resolve()
RELEASE = WORK / "regreen/releases/download" / f"v{subprocess.check_output([BINARY, '-V'], text=True).split()[1]}"


def make_release():
    name = f"regreen-{platform.machine()}-unknown-linux-gnu"
    (WORK / name).mkdir()
    (WORK / name / "regreen").symlink_to(BINARY)
    RELEASE.mkdir(parents=True)
    archive = RELEASE / f"{name}.tar.gz"
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(WORK / name, name)
    packed_bytes = archive.read_bytes() + os.environ.get("DAMAGE_THE_ARCHIVE", "").encode()
    (RELEASE / "SHA256SUMS").write_text(f"{hashlib.sha256(packed_bytes).hexdigest()}  {archive.name}\n")


def shell(script, folder, env):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=os.environ | env, stdout=sys.stderr).returncode


def check_out(folder, commit, whole):
    depth = "" if whole else "--depth 1 --no-single-branch"
    assert not shell(f"git clone -q {depth} file://{ORIGIN} . && git checkout -q --detach {commit}", folder, {})


def expand(value, context):
    def look_up(match):
        found = context
        for name in match[1].split("."):
            found = (found or {}).get(name, "")
        return str(found)

    return re.sub(r"\$\{\{ (\S+) \}\}", look_up, str(value).lower() if isinstance(value, bool) else str(value))


def run_action(inputs, folder, env, context):
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    assert set(inputs) <= set(action["inputs"])
    context = context | {"inputs": {name: it["default"] for name, it in action["inputs"].items()} | inputs, "steps": {}}
    path = Path(tempfile.mkstemp(dir=WORK)[1])
    for step in action["runs"]["steps"]:
        if "if" in step:
            name, operator, wanted = step["if"].split()
            if (expand("${{ " + name + " }}", context) == wanted.strip("'")) != (operator == "=="):
                continue
        outputs = Path(tempfile.mkstemp(dir=WORK)[1])
        own = {name: expand(value, context) for name, value in step.get("env", {}).items()}
        own |= {"GITHUB_ACTION_PATH": str(ACTION), "GITHUB_OUTPUT": str(outputs), "GITHUB_PATH": str(path)}
        own |= {"PATH": ":".join([*path.read_text().split(), os.environ["PATH"]])}
        if code := shell(step["run"], folder, env | own):
            return code
        context["steps"][step.get("id")] = {"outputs": dict(it.split("=") for it in outputs.read_text().split())}
    return 0


def event_for(workflow):
    """The pull request's event, or that of a workflow which ran for it."""
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text())
    if "workflow_run" not in workflow[True]:
        return event
    head, source = event["pull_request"]["head"], os.environ.get("SOURCE_REPOSITORY", "town/library")
    run = {"head_sha": head["sha"], "head_branch": head["ref"], "head_repository": {"full_name": source}}
    return {"workflow_run": run | {"pull_requests": []}}


def run_github_job(workflow, job, matrix, total):
    folder, temp = Path(tempfile.mkdtemp(dir=WORK)), Path(tempfile.mkdtemp(dir=WORK))
    can_write = "write" in job.get("permissions", workflow["permissions"]).values()
    event = event_for(workflow)
    (temp / "event").write_text(json.dumps(event))
    github = {"event": event, "token": TOKEN if can_write else "read-only", "action_repository": "regreen"}
    context = {"github": github, "runner": {"temp": temp}, "matrix": matrix, "strategy": {"job-total": total}}
    runner = {"RUNNER_TEMP": str(temp), "GITHUB_SERVER_URL": WORK.as_uri(), "GITHUB_EVENT_PATH": str(temp / "event")}
    code = 0
    for step in job["steps"]:
        if code and "if" not in step:
            continue
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        match step["uses"].split("@")[0]:
            case "actions/checkout":
                assert given["persist-credentials"] == "false"
                check_out(folder, given.get("ref", "origin/main"), given.get("fetch-depth") == "0")
            case "actions/upload-artifact":
                (WORK / given["name"]).mkdir()
                if Path(given["path"]).exists():
                    shutil.copy(given["path"], WORK / given["name"])
            case "actions/download-artifact":
                for artifact in WORK.glob(given.get("pattern") or given["name"]):
                    shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
            case "OWNER/regreen":
                env = {name: expand(value, context) for name, value in step.get("env", {}).items()}
                code = run_action(given, folder, env | runner, context)
            case other:
                assert other == "actions/cache", other
    return code, can_write


def extended(pipeline, job):
    return extended(pipeline, pipeline[job["extends"]]) | job if "extends" in job else job


def script_of(pipeline, job):
    """A `!reference` is loaded as the list of its keys."""
    lines = (line if isinstance(line, str) else script_of(pipeline, pipeline[line[0]]) for line in job["script"])
    return "\n".join(lines)


def run_gitlab_job(pipeline, job):
    can_write = "environment" in job
    # Only such jobs cannot make a pipeline by themselves, and need no entry in the project's `stages`.
    assert job["stage"] == ".post"
    assert not can_write or job["inherit"] == {"default": ["tags"]}
    folder, reports = Path(tempfile.mkdtemp(dir=WORK)), WORK / "reports"
    check_out(folder, os.environ["CI_COMMIT_SHA"], job["variables"]["GIT_DEPTH"] == "0")
    if job.get("needs"):
        shutil.copytree(reports, folder / ".regreen-reports")
    env = {"REGREEN_RELEASE": RELEASE.as_uri()} | ({"GITLAB_TOKEN": TOKEN} if can_write else {})
    code = shell(script_of(pipeline, job), folder, env)
    shutil.copytree(folder / ".regreen-reports", reports, dirs_exist_ok=True)
    return code, can_write


def show(name, code, can_write):
    print(f"{name}: exit {code}" + (", can write" if can_write else ""))


make_release()
yaml.SafeLoader.add_constructor("!reference", yaml.SafeLoader.construct_sequence)
for pipeline in (yaml.safe_load(file.read_text()) for file in FILES):
    for name, job in pipeline.get("jobs", pipeline).items():
        if "steps" in job:
            shards = job.get("strategy", {}).get("matrix", {}).get("shard", [None])
            for shard in shards:
                show(name, *run_github_job(pipeline, job, {"shard": shard}, len(shards)))
        elif not name.startswith("."):
            show(name, *run_gitlab_job(pipeline, extended(pipeline, job)))
