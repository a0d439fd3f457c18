"""Draws what `regreen fix` prints for the shipped example, as the README's picture.

Usage: python3 scripts/picture.py target/release/regreen > docs/fix.svg
"""

from __future__ import annotations

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MAKE = Path(__file__).parent / "../examples/red-branch/make"
STYLES = {
    "1": "font-weight:bold",
    "2": "opacity:.65",
    "31": "fill:#ff7b72",
    "32": "fill:#7ee787",
    "33": "fill:#e3b341",
    "36": "fill:#79c0ff",
}
ESCAPE = re.compile(r"\x1b\[([\d;]*)m")


def spans(line: str) -> str:
    drawn = ""
    active: list[str] = []
    for index, part in enumerate(ESCAPE.split(line)):
        if index % 2:
            active = [] if part in ("", "0") else active + [STYLES.get(code, "") for code in part.split(";")]
        elif part:
            drawn += f'<tspan style="{";".join(active)}">{html.escape(part)}</tspan>'
    return drawn


def main() -> None:
    command = [str(Path(sys.argv[1]).resolve()), "fix", "--model=none"]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "shop"
        subprocess.check_call([MAKE, project])
        shown = subprocess.check_output(command, cwd=project, env=os.environ | {"CLICOLOR_FORCE": "1"}, text=True)
    lines = ["$ regreen fix", *shown.replace(f"{project}/", "").splitlines()]
    width, height = 32 + max(len(ESCAPE.sub("", line)) for line in lines) * 8, 28 + len(lines) * 18
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"')
    print(' font-family="monospace" font-size="13" fill="#e6edf3" xml:space="preserve">')
    print('<rect width="100%" height="100%" rx="8" fill="#0d1117"/>')
    for row, line in enumerate(lines):
        print(f'<text x="16" y="{28 + row * 18}">{spans(line)}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
