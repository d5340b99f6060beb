# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fails if a lesson names a call that is gone, or gives it the wrong number of arguments."""
import json
import pathlib
import re
import sys

CALL = re.compile(r"\b(\w+)\(((?:[^()]|\([^()]*\))*)\)")
root = pathlib.Path(sys.argv[1])
headers = [path for part in ("common", "module", "userlib") for path in (root / part).rglob("*.h")]
checked, problems = 0, []

for manifest in sorted(root.glob("labs/*/lab.json")):
    sources = [root / file["source"] for file in json.loads(manifest.read_text())["files"]]
    code = "".join(path.read_text() for path in sources + headers)
    uses = {}
    for match in re.finditer(f"(?={CALL.pattern})", code):
        uses.setdefault(match[1], set()).add(match[2].count(","))

    for page in manifest.parent.glob("*.md"):
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
        for name, arguments in CALL.findall(" ".join(re.findall(r"`([^`]*)`", prose))):
            if name not in uses and not name.startswith("tutex_"):
                continue
            checked += 1
            if name not in uses or (arguments not in ("", "...")
                                    and arguments.count(",") not in uses[name]):
                problems.append(f"{page}: the sources have no {name}({arguments})")

print(*problems, sep="\n")
sys.exit(bool(problems) or not checked)
