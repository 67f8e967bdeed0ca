"""Checks what release 0.1.0 promised: its API tests, its stored files and its include paths."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from .compiler import check_syntax, workers
from .library import ROOT, Mode

RELEASE = "da9b039"

# Where the release kept its stored files, and where they are now.
STORED = {
    "tests/capture/version_1": "tests/compatibility/release_0_1_0/capture",
    "tests/train/version_1": "tests/compatibility/release_0_1_0/training",
}

# Each is the name of a file in tests/compatibility/includes, with an underscore for the slash.
PROMISED_PATHS = [
    "traintap",
    "adapters/catch2",
    "adapters/mpi",
    "adapters/parquet",
    "adapters/torch",
    "analysis/write_report",
    "autodiff/operations",
    "callbacks/coverage",
    "callbacks/nan_guard",
    "callbacks/progress_bar",
    "capture/collector",
    "core/tensor",
    "hooks/hooks",
    "layers/dense",
    "optimizers/sgd",
    "testing/check_loss",
    "testing/evaluate_loss",
    "train/trainer",
]

# The variable that holds the compiler's flags for an optional library, if that is installed.
OPTIONAL = {
    "adapters/mpi": "MPI_FLAGS",
    "adapters/parquet": "PARQUET_FLAGS",
    "adapters/torch": "TORCH_FLAGS",
}


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def released_files(folder: str) -> dict[str, bytes]:
    names = git("ls-tree", "-r", "--name-only", f"{RELEASE}:{folder}").decode().splitlines()
    return {name: git("show", f"{RELEASE}:{folder}/{name}") for name in names}


def present_content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def check_api_tests() -> Iterator[str]:
    for name, released in released_files("tests/api").items():
        rest = iter(present_content(ROOT / "tests/api" / name).splitlines())
        for number, line in enumerate(released.splitlines(), start=1):
            if line not in rest:  # This consumes `rest`, so the lines must keep their order.
                yield f"tests/api/{name} may only gain lines, but lost line {number} of {RELEASE}"
                break


def check_stored_files() -> Iterator[str]:
    for then, now in STORED.items():
        for name, released in released_files(then).items():
            if present_content(ROOT / now / name) != released:
                yield f"{now}/{name} is not the file that {RELEASE} stored as {then}/{name}"


def check_include_path(path: str, mode: Mode) -> str:
    source = ROOT / "tests/compatibility/includes" / f"{path.replace('/', '_')}.cpp"
    text = source.read_text()
    if text.count("#include <traintap/") != 1 or f"#include <traintap/{path}.hpp>" not in text:
        return f"{source} must include traintap/{path}.hpp, and no other header of traintap"
    flags = shlex.split(os.environ.get(OPTIONAL[path], "")) if path in OPTIONAL else []
    if path in OPTIONAL and not flags:
        print(f"leaving out {path}.hpp in {mode.value} mode, since {OPTIONAL[path]} is not set")
        return ""
    errors = check_syntax(f'#include "{source}"\n', mode, None, *flags)
    return errors and f"{path}.hpp breaks its promise in {mode.value} mode:\n{errors}"


def check() -> Iterator[str]:
    try:
        yield from check_api_tests()
        yield from check_stored_files()
    except subprocess.CalledProcessError:
        yield f"commit {RELEASE} cannot be read. In a shallow clone, run: git fetch --unshallow"
    with workers() as pool:
        yield from pool.map(check_include_path, *zip(*product(PROMISED_PATHS, Mode)))
