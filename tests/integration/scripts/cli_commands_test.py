"""Runs each command of examples/cli as a process. NumPy says what the directories hold."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(sys.argv[1]).resolve()
STORED = ROOT / "tests" / "compatibility"
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "examples" / "python"))

from traintap_capture import Capture, Writer

COLUMNS = ['größe "m²"', "rooms"]
X = np.random.default_rng(1).normal(size=(100, 2)).round(3)
Y = (X @ [2, -1]).round(3)


def run(*arguments, status=0):
    command = [PROGRAMS / "traintap", *map(str, arguments)]
    result = subprocess.run(command, text=True, capture_output=True, check=False, timeout=120)
    assert result.returncode == status, (arguments, result)
    assert status != 2 or not result.stdout, (arguments, result)
    return result.stderr if status == 2 else result.stdout


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def ask(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status), parse_constant=refuse)


def says(text, *phrases):
    assert all(phrase in text for phrase in phrases), (phrases, text)


def test_help():
    commands = ("show", "row", "report", "diagnose", "diff", "watch")
    says(run("--help"), *commands, "exit code")
    says(run(status=2), *commands)
    for command in commands:
        says(run(command, "--help"), "DIR", "--json")
        says(run(command, status=2), "DIR is required")
    says(run("shw", "float", status=2), "shw", "--help")
    says(run("show", "float", "--step", "three", status=2), "--step")


def test_show():
    for scalar in ("float", "double"):
        overview = ask("show", scalar)
        assert (overview["kind"], overview["scalar"]) == ("capture", scalar)
        assert (overview["batches"], overview["epochs"]) == (12 * (5 + 2), list(range(12)))
        assert overview["last"]["loss"] == Capture(scalar)[-1].loss
        step = ask("show", scalar, "--step", 5, "--name", "x", "--name", "weight")
        assert (step["phase"], step["epoch"], step["batch"]) == ("train", 1, 0)
        assert list(step["values"]) == ["x", "weight/line/kernel", "weight/line/bias"]
        assert step["values"]["x"]["columns"] == COLUMNS
        dtype = {"float": np.float32, "double": np.float64}[scalar]
        assert step["values"]["x"]["numbers"] == X.astype(dtype)[step["row_ids"]].tolist()
    says(run("show", "float"), "84 batches", "val_loss", ", ".join(COLUMNS), "...")
    says(run("show", "float", "--step", 5), "train step 5 (epoch 1, batch 0)", "(16, 2)", "mean")
    says(run("show", "float", "--name", "grad/weight/line/bias"), "train step 59")
    assert len(run("show", "float", "--step", 60, "--json").splitlines()) == 2  # of validation
    says(run("show", "float", "--step", 99, status=2), "no batch of step 99", "step 60")
    says(run("show", "float", "--name", "y_prd", status=2), '"y_prd"', "y_pred")
    assert ask("show", "diverging")["last"]["loss"] == "nan"
    says(run("show", "diverging", "--step", 59), "16 not finite")


def test_show_recordings():
    for scalar in ("float", "double"):
        overview = ask("show", f"{scalar}-recording")
        assert (overview["kind"], overview["scalar"], overview["batches"]) == (
            "recording",
            scalar,
            60,
        )
        step = ask("show", f"{scalar}-recording", "--step", 7, "--name", "x")
        assert step == ask("show", scalar, "--step", 7, "--name", "x")
    says(run("show", "again-recording", "--step", 7), "learning_rate", "0.1")
    says(run("show", "again-recording", "--step", 60, status=2), "no step 60", "0 to 59")


def test_row():
    row = ask("row", "double", 7)
    assert row["columns"]["x"] == COLUMNS
    for phase, place in (("train", 7), ("validation", 87)):
        wanted = 7 if phase == "train" else int(Capture("double")[5].row_ids[7])
        seen = [one for one in ask("row", "double", wanted)["occurrences"] if one["phase"] == phase]
        assert [one["epoch"] for one in seen] == list(range(12))
        for one in seen:
            values = one["values"]
            assert values["x"] == X[place].tolist()
            error = np.ravel(values["y_pred"])[0] - Y[place]
            np.testing.assert_allclose(values["sample_loss"], error**2, rtol=1e-9, atol=1e-20)
    says(run("row", "float", 7), "Row 7 in train, seen 12 times", f"{COLUMNS[0]}  {X[7, 0]}")
    named = ask("row", "float", 7, "--name", "grad/output")["occurrences"][0]["values"]
    assert list(named) == ["grad/output/line"]
    recorded = ask("row", "double-recording", 7)["occurrences"]
    assert [one["values"]["x"] for one in recorded] == 12 * [X[7].tolist()]
    says(run("row", "float", 100, status=2), "row 100 is in no stored batch")
    says(run("row", "float", 7, "--name", "weight", status=2), "belongs to no row")
    says(run("row", "float", 7, "--name", "loss", status=2), "no part in loss", "show")
    assert [ask("row", "float", padded)["id"] for padded in ("010", "09", "00")] == [10, 9, 0]
    assert ask("show", "float", "--step", "010")["step"] == 10
    says(run("row", "again-recording", 7, status=2), "store_batches")


def test_report():
    for directory in ("float", "double", "float-recording"):
        assert ask("report", directory, "-o", "a b.html", "--title", "Houses") == {
            "report": "a b.html"
        }
        says(Path("a b.html").read_text(), "Houses", "</html>")
        Path("a b.html").unlink()
    run("report", "diverging-recording", "-o", "recording.html")
    says(Path("recording.html").read_text(), "the first such loss is that of train step")
    with Writer("two") as writer:
        writer.add({f"{part}/{name}": [2.5] for part in ("y_true", "y_pred") for name in "ab"}, 0)
    run("report", "two", "-o", "two.html", "--model-output", "b")
    says(Path("two.html").read_text(), '"output":"b"')
    says(run("report", "two", "-o", "two.html", "--model-output", "c", status=2), "y_pred/c")
    says(run("report", "float", status=2), "--output is required")
    says(run("report", "float", "-o", "missing/report.html", status=2), "missing/report.html")


def test_diagnose():
    for healthy in ("float", "double", "float-recording"):
        assert ask("diagnose", healthy)["ok"]
    assert ask("diagnose", "diverging", status=1)["findings"][0]["check"] == "rate too high"
    says(run("diagnose", "diverging", status=1), "rate too high")
    first = next(batch for batch in Capture("diverging") if not np.isfinite(batch.loss))
    says(run("diagnose", "diverging-recording", status=1), f"step {first.step} ", "Only the losses")


def test_diff():
    assert ask("diff", "float", "again") == {"difference": None, "not_compared": []}
    says(run("diff", "float-recording", "again-recording"), "do not differ")
    found = ask("diff", "float", "diverging", status=1)["difference"]
    assert (found["step"], found["name"]) == (0, "weight/line/kernel")
    says(run("diff", "float-recording", "diverging-recording", status=1), "learning_rate")
    says(run("diff", "float", "double", status=1), '"x"', "rounding", "--relative")
    for dtype in ("float32", "float64"):
        with Writer(dtype, dtype) as writer:
            writer.add({"x": [1.05]}, 0)
    says(run("diff", "float32", "float64", status=1), f"{float(np.float32(1.05))} against 1.05.")
    run("diff", "float", "double", "--relative", 1e-3, "--absolute", 1e-4)
    with Writer("renamed") as writer:
        for batch in Capture("float"):
            tensors = {"output/fc": batch["output/line"] + (batch.step == 9)}
            writer.add(
                tensors, batch.loss, row_ids=batch.row_ids, epoch=batch.epoch, phase=batch.phase
            )
    says(run("diff", "float", "renamed"), "Not compared", "output/line", "output/fc")
    says(run("diff", "float", "renamed", "--rename", "line=fc", status=1), "step 9", "output/line")
    says(run("diff", "float", "renamed", "--rename", "line", status=2), "hidden=fc1")
    says(run("diff", "float", "again", "--relative=-1", status=2), "relative")
    says(run("diff", "float", "float-recording", status=2), "the same kind")


def test_bad_directories():
    Path("empty").mkdir()
    shutil.copytree("float", "damaged")
    os.truncate("damaged/values.npy", 200)
    for directory, phrase in (
        ("absent", "not exist"),
        ("empty", "no capture"),
        ("damaged", "values"),
    ):
        others = (
            ("show",),
            ("row", 1),
            ("report", "-o", "x.html"),
            ("diagnose",),
            ("diff", "float"),
        )
        for command, *rest in (*others, ("watch", "--idle", 0)):
            says(run(command, directory, *rest, status=2), directory, phrase)
    Writer("begun").close()
    assert ask("show", "begun")["batches"] == 0
    says(run("show", "begun", "--step", 0, status=2), "no batches yet")


def test_stored_files():
    """tests/support/capture_loop.hpp and stored_recording.hpp say what these hold."""
    for release, batches, predictions in (
        ("release_0_1_0", 9, [5, 105]),
        ("release_0_2_0", 3, [5]),
    ):
        capture = STORED / release / "capture"
        assert ask("show", capture)["batches"] == batches
        seen = [one["values"] for one in ask("row", capture, 5)["occurrences"]]
        assert [(one["x"], one["y_pred"]) for one in seen] == [([50, 51], y) for y in predictions]
        run("report", capture, "-o", "old.html")
        run("diff", capture, capture)
        assert ask("diagnose", capture)["notes"]
    step = ask("show", STORED / "release_0_2_0/recording", "--step", 1)
    assert (step["loss"], step["outcome"]) == (12**2, "skipped")


def test_live_runs():
    def start(*command, **pipes):
        return subprocess.Popen(command, text=True, stdout=subprocess.PIPE, **pipes)

    def watch(directory, *options):
        return start(
            PROGRAMS / "traintap", "watch", directory, "--json", "--interval", "0.02", *options
        )

    def follow(watcher, step):
        lines = [json.loads(watcher.stdout.readline())]
        while lines[-1]["step"] < step:
            lines.append(json.loads(watcher.stdout.readline()))
        return lines

    def train(steps):
        trainer.stdin.write(steps * "\n")
        trainer.stdin.flush()
        for _ in range(steps):
            trainer.stdout.readline()

    watchers = [watch("live", "--idle", "120"), watch("live-recording", "--idle", "120")]
    try:
        with start(PROGRAMS / "write_runs", "paced", "live", stdin=subprocess.PIPE) as trainer:
            trainer.stdout.readline()
            train(2)
            for directory, watcher in zip(("live", "live-recording"), watchers):
                assert ask("show", directory)["batches"] == 2
                assert follow(watcher, 1)[-1]["outcome"] == "completed"
            assert len(ask("row", "live", 0)["occurrences"]) == 1
            assert len(Capture("live")) == 2
            run("report", "live", "-o", "live.html")
            train(20)
            for watcher in watchers:
                assert [
                    one["step"] for one in follow(watcher, 21) if one["outcome"] == "skipped"
                ] == [3]
        assert watchers[0].wait(60) == 0  # It ends with the run.
        says(run("watch", "live-recording", "--idle", 0), "train step 22")
    finally:
        for watcher in watchers:
            watcher.kill()


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    lines = ['"größe ""m²""",rooms,price', *(f"{a},{b},{y}" for (a, b), y in zip(X, Y))]
    Path("houses.csv").write_text("\n".join(lines) + "\n")
    subprocess.run([PROGRAMS / "write_runs", "table", "houses.csv"], check=True)
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
    os.chdir(ROOT)
