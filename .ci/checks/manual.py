"""Checks the manual's links and its C++ code. manual_output.py checks the output that it shows.

In the README, the tutorial and the recipes, all code must come from an example that the page runs.
On the other pages it is compiled.
"""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .compiler import PRELUDE, check_syntax, precompile, workers
from .library import ROOT, Mode
from .pages import blocks, examples_run_by, pages

ALLOW_UNUSED = ["-Wno-unused", "-Wno-unused-parameter"]


def readme_program() -> str:
    return next(blocks(ROOT / "README.md", "cpp"))[1]


def runs_its_code(page: Path) -> bool:
    return page in (ROOT / "README.md", ROOT / "docs/tutorial.md") or page.parent.name == "recipes"


def code_lines(code: str) -> list[str]:
    """The lines that hold code, without comments and spacing."""
    return [bare for line in code.splitlines() if (bare := re.sub(r"//.*|\s", "", line))]


def is_excerpt(block: str, source: Path) -> bool:
    rest = iter(code_lines(source.read_text()))
    return all(line in rest for line in code_lines(block))  # This consumes `rest`, in order.


def check_excerpts(page: Path) -> Iterator[str]:
    """A page that shows a `main` must show all of that program, in one block or in several."""
    names = examples_run_by(page)
    sources = [path for name in names for path in ROOT.glob(f"examples/{name}.[ch]pp")]
    sources += ROOT.glob("examples/support/*.hpp")
    shown = Counter(line for _, block in blocks(page, "cpp") for line in code_lines(block))
    for number, block in blocks(page, "cpp"):
        source = next((source for source in sources if is_excerpt(block, source)), None)
        if source is None:
            yield f"{page}:{number}: this code is not from an example that the page runs"
        elif "int main(" in block and (lacking := Counter(code_lines(source.read_text())) - shown):
            yield f"{page}:{number}: this program lacks lines of {source.name}: {list(lacking)}"


def check_compiles(fragment_pages: list[Path]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch, workers() as pool:
        prelude = Path(scratch, "prelude.pch")

        def compile_page(page: Path) -> str:
            code = "".join(f'#line {line} "{page}"\n{block}' for line, block in blocks(page, "cpp"))
            return code and check_syntax(code, Mode.COMPILED, prelude, *ALLOW_UNUSED)

        yield precompile(PRELUDE, Mode.COMPILED, prelude)
        yield from pool.map(compile_page, fragment_pages)


def prose_of(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def check_links(page: Path) -> Iterator[str]:
    without_code = re.sub(r"`[^`]*`", "", prose_of(page))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: the link {link} leads to no file"
        elif anchor and anchor not in anchors(target):
            yield f"{page}: the link {link} leads to no heading"


def check_mentions() -> Iterator[str]:
    """Comments and messages name pages too."""
    for folder in (".ci", ".cmake", "examples", "include", "tests"):
        for file in filter(Path.is_file, (ROOT / folder).rglob("*")):
            text = "" if "__pycache__" in file.parts else file.read_text(errors="ignore")
            for name in re.findall(r"docs/[\w/-]+\.md", text):
                if not (ROOT / name).exists():
                    yield f"{file} mentions {name}, which does not exist"


def check() -> Iterator[str]:
    for page in pages():
        yield from check_links(page)
        if runs_its_code(page):
            yield from check_excerpts(page)
    yield from check_mentions()
    yield from check_compiles([page for page in pages() if not runs_its_code(page)])
