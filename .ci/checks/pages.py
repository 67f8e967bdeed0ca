"""The pages of the manual, and the fenced blocks in them."""

import re
from collections.abc import Iterator
from pathlib import Path

from .library import ROOT


def pages() -> list[Path]:
    """The pages from which Doxygen builds the reference have checks of their own."""
    patterns = ["README.md", "docs/*.md", "docs/recipes/*.md", "docs/design/*.md"]
    return [page for pattern in patterns for page in sorted(ROOT.glob(pattern))]


def blocks(page: Path, language: str) -> Iterator[tuple[int, str]]:
    """The first line's number and the text of each block fenced with this language."""
    text = page.read_text()
    fence = rf"^ *```{re.escape(language)} *\n(.*?)^ *```"
    for match in re.finditer(fence, text, re.MULTILINE | re.DOTALL):
        yield text.count("\n", 0, match.start(1)) + 1, match[1]


def commands(page: Path) -> Iterator[tuple[int, str, str]]:
    """The line's number, the text and the output shown of each command in a `console` block."""
    for first_line, block in blocks(page, "console"):
        for match in re.finditer(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            yield first_line + block.count("\n", 0, match.start()), match[1], match[2]


def examples_run_by(page: Path) -> set[str]:
    """The tutorial builds its example itself, in the folder `build`."""
    typed = "\n".join(command for _, command, _ in commands(page))
    return set(re.findall(r"(?:examples/run |build/)(\w+)", typed))
