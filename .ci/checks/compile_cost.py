"""Holds the cost of compiling the README's program, by measures that a busy machine leaves alone.

They are the functions that GCC emits, and the memory that it allocates in all, which follows its time
and covers parsing too. The numbers are for GCC 12 at -O0, with the Eigen and the xtensor of Debian 12.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .compiler import run_compiler, workers
from .library import Mode
from .manual import readme_program


class Cost(NamedTuple):
    functions: int
    megabytes_allocated: int


# Release 0.1.0, at commit da9b039. It was header-only.
RELEASED = Cost(functions=13_788, megabytes_allocated=1_460)

# Header-only, the memory is above the release's, as the time is (see docs/performance.md). It is
# printed, so that a change shows what it adds.
BUDGETS = {
    Mode.HEADER_ONLY: {"functions": RELEASED.functions},
    Mode.COMPILED: {
        "functions": 3_500,
        "megabytes_allocated": RELEASED.megabytes_allocated * 2 // 5,
    },
}


def count_functions(object_file: Path) -> int:
    symbols = subprocess.check_output(["nm", "--defined-only", object_file], text=True)
    return sum(line.split()[1] in "TtW" for line in symbols.splitlines())


def measure(mode: Mode) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        compiled = Path(scratch, "readme.o")
        flags = ["-O0", "-c", "-ftime-report", "-xc++", "-", "-o", str(compiled)]
        result = run_compiler(readme_program(), mode, *flags)
        total = re.search(r"^ TOTAL .* (\d+)M$", result.stderr, re.MULTILINE)
        if result.returncode or not total:
            raise SystemExit(result.stderr)
        return Cost(count_functions(compiled), int(total[1]))


def check() -> Iterator[str]:
    with workers() as pool:
        for mode, cost in zip(Mode, pool.map(measure, Mode)):
            for name, value, released in zip(Cost._fields, cost, RELEASED):
                line = f"{mode.value}: {value:,} {name.replace('_', ' ')}"
                print(f"{line}, {value / released:.2f} of release 0.1.0")
                if name in BUDGETS[mode] and value > BUDGETS[mode][name]:
                    yield f"{line}, where the budget is {BUDGETS[mode][name]:,}"
