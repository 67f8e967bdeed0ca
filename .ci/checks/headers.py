"""Compiles each header first and alone: the public ones in both modes, the rest in compiled mode."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .compiler import check_syntax, precompile, workers
from .library import Mode, headers, is_public, reached_from

# These need an optional library. The compatibility check and the adapters' tests compile them.
OPTIONAL = [f"adapters/{name}.hpp" for name in ("mpi", "parquet", "torch")]
OPTIONAL_DETAILS = ("detail/parquet/", "detail/adapters/torch_")
# The windows stage compiles these.
OTHER_SYSTEM = "detail/formats/windows_"

# A header that reaches one of these anyway starts from its precompiled form, so nothing is hidden.
BASES = {
    Mode.HEADER_ONLY: [
        "core/tensor.hpp",
        "autodiff/var.hpp",
        "hooks/callback.hpp",
        "layers/layer.hpp",
        "data/dataset.hpp",
    ],
    Mode.COMPILED: [
        "core/error.hpp",
        "core/tensor.hpp",
        "detail/autodiff/operation.hpp",
        "hooks/callback.hpp",
    ],
}


def needs_optional_library(header: str) -> bool:
    reached = {header, *reached_from(header, Mode.COMPILED)}
    return any(each in OPTIONAL or each.startswith(OPTIONAL_DETAILS) for each in reached)


def largest_base(header: str, mode: Mode) -> str | None:
    """A base that includes the header would skip the very thing that is to be checked."""
    usable = [
        base
        for base in BASES[mode]
        if base in reached_from(header, mode) and header not in reached_from(base, mode)
    ]
    return max(usable, key=lambda base: len(reached_from(base, mode)), default=None)


def include(header: str) -> str:
    return f"#include <traintap/{header}>\n"


def check_in(mode: Mode) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch, workers() as pool:
        outputs = {base: Path(scratch, f"{i}.pch") for i, base in enumerate(BASES[mode])}

        def compile_alone(header: str) -> str:
            base = largest_base(header, mode)
            errors = check_syntax(include(header), mode, outputs[base] if base else None)
            return errors and f"{header} does not compile alone in {mode.value} mode:\n{errors}"

        yield from pool.map(lambda base: precompile(include(base), mode, outputs[base]), outputs)
        chosen = [header for header in headers() if mode is Mode.COMPILED or is_public(header)]
        chosen = [header for header in chosen if not header.startswith(OTHER_SYSTEM)]
        yield from pool.map(compile_alone, [h for h in chosen if not needs_optional_library(h)])


def check() -> Iterator[str]:
    for mode in Mode:
        yield from check_in(mode)
