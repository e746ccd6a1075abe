"""Every relative link in the project's Markdown leads to a file, and to a heading of it."""

import re
from pathlib import Path

from conftest import REPOSITORY

PAGES = ["*.md", "docs/*.md", "schema/*/*.md", "adapter/*/*.md", "adapter/kits/*/*.md"]


def prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in set(re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return sorted(broken)


def test_every_link_resolves() -> None:
    pages = [page for pattern in PAGES for page in REPOSITORY.glob(pattern)]
    assert REPOSITORY / "README.md" in pages
    assert [f"{page}: {link}" for page in pages for link in broken_links(page)] == []


def test_a_missing_file_or_heading_is_noticed(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text("# The `a.b` key\n[1](#the-ab-key) [`2`](page.md#gone) [3](gone.md)\n")
    assert broken_links(page) == ["gone.md", "page.md#gone"]
