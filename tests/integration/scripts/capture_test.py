"""NumPy reads a capture with the very lines that docs/design/formats.md shows."""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
# Phase, epoch, step, batch, row ids and the width of x, from tests/integration/programs/write_capture.cpp.
EXPECTED = [
    (0, 0, 0, 0, [6, 5, 4], 2),
    (0, 0, 1, 1, [3, 2, 1], 2),
    (0, 0, 2, 2, [0], 2),
    (1, 0, 3, 0, [1, 0], 2),
    (0, 1, 3, 0, [6, 5, 4], 2),
    (0, 1, 4, 1, [3, 2, 1], 2),
    (0, 1, 5, 2, [0], 2),
    (1, 1, 6, 0, [1, 0], 2),
    (0, 0, 0, 0, [0], 5),
]


def documented_reader(folder):
    page = (ROOT / "docs/design/formats.md").read_text()
    names = {}
    with contextlib.chdir(folder):
        exec(re.search(r"```python\n(.*?)```", page, re.DOTALL).group(1), names)  # noqa: S102
    return names


def same(actual, expected):
    np.testing.assert_array_equal(actual, np.asarray(expected, np.float32), strict=True)


def check(folder):
    reader = documented_reader(folder)
    assert len(reader["batches"]) == len(EXPECTED)
    for i, (phase, epoch, step, batch, ids, width) in enumerate(EXPECTED):
        assert reader["batches"][i, :6].tolist() == [phase, epoch, step, batch, 0, len(ids)]
        row_ids, tensors = reader["read"](i)
        assert row_ids.tolist() == ids
        same(tensors["x"], 10 * row_ids[:, None] + np.arange(width))
        same(tensors["y_pred"], row_ids + 100 * epoch)
        same(tensors["loss"], step)
        assert ("grad/weight/w" in tensors) == (phase == 0)
    assert np.load(folder / "capture/losses.npy").tolist() == [row[2] for row in EXPECTED]


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([Path(sys.argv[1]) / "write_capture", Path(scratch) / "capture"], check=True)
    check(Path(scratch))
with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree(ROOT / "tests/compatibility/release_0_1_0/capture", Path(scratch) / "capture")
    check(Path(scratch))
