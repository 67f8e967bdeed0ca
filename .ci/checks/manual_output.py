"""Runs the commands in the manual's `console` blocks, and compares their output with the page's.

Usage: python -m checks.manual_output EXAMPLES PROGRAMS, where the first folder holds the built
examples and the second the traintap command. ctest does this as the test `manual_output`.

Each page runs in an empty folder of its own. Spacing and line breaks do not count, and a line of
three dots stands for any output. Rounding differs between machines, so numbers may be off by 1%,
except for whole ones below 10,000.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .library import ROOT
from .pages import blocks, commands, examples_run_by, pages

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
EXACT_NUMBER = re.compile(r"-?\d{1,4}")
ALLOWANCE = 0.01

# Stands in for examples/run, since the examples are built already.
RUN_EXAMPLE = f"""#!/usr/bin/env bash
if [[ $1 == mpi* ]]; then exec bash "{ROOT}/.ci/on-ranks" "${{RANKS:-2}}" "build/$@"; fi
exec "build/$@"
"""


def tokens(text: str) -> list[str]:
    return re.findall(rf"{NUMBER.pattern}|\w+|\S", text)


def same_token(shown: str, real: str) -> bool:
    if shown == real or not (NUMBER.fullmatch(shown) and NUMBER.fullmatch(real)):
        return shown == real
    if EXACT_NUMBER.fullmatch(shown) and EXACT_NUMBER.fullmatch(real):
        return False
    return math.isclose(float(shown), float(real), rel_tol=ALLOWANCE)


def matches(shown: str, output: str) -> bool:
    real = tokens(output)
    ends = {0}  # Where in `real` the parts so far can end.
    for number, part in enumerate(map(tokens, re.split(r"^\.\.\.$", shown, flags=re.MULTILINE))):
        starts = range(min(ends), len(real) - len(part) + 1) if number else [0]
        ends = {i + len(part) for i in starts if all(map(same_token, part, real[i:]))}
        if not ends:
            return False
    return len(real) in ends


def prepare(folder: Path, page: Path, examples: Path) -> None:
    """A Python block whose first line is `# NAME.py` is saved under that name."""
    (folder / "build").symlink_to(examples)
    (folder / "examples").mkdir()
    (folder / "examples/python").symlink_to(ROOT / "examples/python")
    (folder / "examples/run").write_text(RUN_EXAMPLE)
    (folder / "examples/run").chmod(0o755)
    for _, block in blocks(page, "python"):
        if name := re.match(r"# (\w+\.py)\n", block):
            (folder / name[1]).write_text(block)


def unbuilt_programs(page: Path, examples: Path, programs: Path) -> list[str]:
    """Those that need an optional library may be absent."""
    optional = [name for name in examples_run_by(page) if re.match("parquet|torch|mpi", name)]
    needed = [examples / name for name in optional]
    if any(command.startswith("traintap ") for _, command, _ in commands(page)):
        needed.append(programs / "traintap")
    return [program.name for program in needed if not program.exists()]


def check_page(page: Path, examples: Path, programs: Path) -> Iterator[str]:
    if unbuilt := unbuilt_programs(page, examples, programs):
        print(f"leaving out {page}, since {', '.join(unbuilt)} was not built")
        return
    path = os.pathsep.join([str(programs), str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder), page, examples)
        for line, command, shown in commands(page):
            output = subprocess.run(
                ["bash", "-c", command],
                cwd=folder,
                env={**os.environ, "PATH": path},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            ).stdout.replace(f"{ROOT}/", "")
            if not matches(shown, output):
                yield f"{page}:{line}: `{command}` does not print what is shown, but:\n{output}"


def main(examples: Path, programs: Path) -> int:
    problems = [problem for page in pages() for problem in check_page(page, examples, programs)]
    print(*problems, f"manual_output: {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
