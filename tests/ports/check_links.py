"""check_links.py FOLDER fails unless every relative link of the Markdown pages under FOLDER leads to a file there."""

import re
import sys
from pathlib import Path

CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")


def broken_links(folder):
    for page in sorted(folder.rglob("*.md")):
        for link in RELATIVE_LINK.findall(CODE.sub("", page.read_text(encoding="utf-8"))):
            target = (page.parent / link).resolve()
            if not (target.exists() and target.is_relative_to(folder)):
                yield f"{page.relative_to(folder)} links to {link}, which is not installed"


if __name__ == "__main__":
    installed = Path(sys.argv[1]).resolve()
    if not (installed / "README.md").exists():
        sys.exit(f"{installed} has no README.md")
    sys.exit("\n".join(broken_links(installed)) or None)
