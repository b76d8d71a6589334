"""Checks that the manual's links resolve, and that its page of refusals has every refusal.

usage: manual.py ROOT
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def broken_links(root: Path) -> Iterator[str]:
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.name}: {link} leads nowhere"


def unlisted_refusals(root: Path) -> Iterator[str]:
    listed = (root / "docs/refusals.md").read_text().replace("\\", "")
    messages = [
        found
        for file in root.glob("include/culoom/Basic/*.def")
        for found in re.findall(
            r'^DIAG\((\w+), (?:Error|Limitation|Obstacle), "((?:[^"\\]|\\.)*)"',
            file.read_text(), re.M,
        )
    ]
    if not messages:
        yield "there are no messages to check"
    for name, text in messages:
        plain = text.replace('\\"', '"').removeprefix("this yet: ")
        longest = max(re.split(r"\{\d\}", plain), key=len)
        if longest.strip() not in listed:
            yield f"refusals.md lacks {name}: {text}"


if __name__ == "__main__":
    root = Path(sys.argv[1])
    sys.exit("\n".join([*broken_links(root), *unlisted_refusals(root)]) or None)
