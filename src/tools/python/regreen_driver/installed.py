"""Notices that the tests ran an installed copy of the project, which no edit reaches."""

from __future__ import annotations

import json
import os
from pathlib import Path

from .project import Project, loaded_files

SITE = f"{os.sep}site-packages{os.sep}"


def stale_copy(project: Project, folder: str) -> str | None:
    """A source file of the project in `folder` that differs from the installed one which was loaded."""
    sources = [os.path.join(folder, "src"), folder]
    names = {name for source in sources if os.path.isdir(source) for name in os.listdir(source)}
    for filename, _ in loaded_files():
        site, _, relative = filename.partition(SITE)
        if not relative.endswith(".py") or relative.split(os.sep)[0] not in names:
            continue
        twin = next(filter(Path.is_file, (Path(source, relative) for source in sources)), None)
        if twin and twin.read_bytes() != Path(filename).read_bytes() and has_copy(project, Path(site + SITE)):
            return project.relative(str(twin))
    return None


def has_copy(project: Project, site: Path) -> bool:
    """Whether something there was installed from one of the checkouts, and not as editable (PEP 610)."""
    addresses = [Path(folder).as_uri() for folder in (project.root, *project.checkouts)]
    for file in site.glob("*.dist-info/direct_url.json"):
        origin = json.loads(file.read_bytes())
        is_ours = any(f"{origin['url']}/".startswith(f"{address}/") for address in addresses)
        if is_ours and not origin.get("dir_info", {}).get("editable"):
            return True
    return False
