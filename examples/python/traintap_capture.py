"""Reads traintap's capture directories, and writes them from a Keras or a PyTorch training.

It needs only NumPy. docs/recipes/look-from-outside.md shows its use, and
docs/design/formats.md describes the format.
"""

import io
import json
import math
import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

PHASES = ("train", "validation", "evaluate", "predict")
OUTCOMES = ("completed", "skipped", "failed")
FORMAT = "traintap capture"
MAX_RANK = 8
# A writer counts new rows in this order, and a reader opens the files in the reverse one.
TABLES = ("values", "row_ids", "tensors", "losses", "batches")


@dataclass(frozen=True)
class Batch:
    """One captured batch. `batch[name]` is one of its tensors, which is read only when used."""

    phase: str
    epoch: int
    step: int
    batch: int
    outcome: str
    loss: float
    row_ids: np.ndarray
    tensors: dict[str, np.ndarray]

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self.tensors:
            raise KeyError(f"the batch has no {name!r}. It has {', '.join(self.tensors)}.")
        return self.tensors[name]


class Capture:
    """The batches that a directory holds now, as a sequence. Checksums are not verified."""

    def __init__(self, directory: str | Path) -> None:
        self.directory = Path(directory)
        identity = self._read_manifest()["id"]
        self._tables = {table: self._map(table) for table in reversed(TABLES)}
        manifest = self._read_manifest()  # again, for the names that were added meanwhile
        if not identity or manifest["id"] != identity:
            raise ValueError(f"{self.directory} is being replaced, so try again.")
        self.names: list[str] = manifest["names"]
        self.setup: dict[str, str] = manifest.get("run", {}).get("setup", {})

    def __len__(self) -> int:
        return len(self._tables["batches"])

    def __iter__(self) -> Iterator[Batch]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, position: int) -> Batch:
        position = range(len(self))[position]
        record = self._tables["batches"][position].tolist()
        phase, epoch, step, batch, outcome, rows, first_id, first_value, first, count = record
        values = self._tables["values"][first_value:]
        slots = self._tables["tensors"][first : first + count].tolist()
        tensors = {
            self.names[name]: values[start:stop].reshape([n for n in shape if n >= 0])
            for name, start, stop, *shape in slots
        }
        loss = float(self._tables["losses"][position])
        ids = self._tables["row_ids"][first_id : first_id + rows]
        return Batch(PHASES[phase], epoch, step, batch, OUTCOMES[outcome], loss, ids, tensors)

    def concat(self, name: str, *, epoch: int | None = None, phase: str = "train") -> np.ndarray:
        """The tensors of that name, or the "row_ids", joined along their first axis."""
        records = self._tables["batches"]
        passes = records[:, 0] == _phase_number(phase)
        if epoch is not None:
            passes &= records[:, 1] == epoch
        batches = (self[position] for position in np.flatnonzero(passes).tolist())
        found = (each.row_ids if name == "row_ids" else each.tensors.get(name) for each in batches)
        parts = [np.atleast_1d(part) for part in found if part is not None]
        if not parts:
            raise KeyError(f"no such batch has {name!r}. The names are {', '.join(self.names)}.")
        return np.concatenate(parts)

    def _read_manifest(self) -> dict[str, Any]:
        path = self.directory / "manifest.json"
        if not path.exists():
            advice = " Open each rank's folder in it." if any(path.parent.glob("rank-*")) else ""
            raise FileNotFoundError(f"{self.directory} holds no capture.{advice}")
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if (manifest.get("format"), manifest.get("version")) != (FORMAT, 1):
            raise ValueError(f"{path} is not the manifest of a capture of version 1.")
        return manifest

    def _map(self, table: str) -> np.ndarray:
        path = self.directory / f"{table}.npy"
        try:
            return np.asarray(np.load(path, mmap_mode="r"))
        except ValueError:  # Older versions of NumPy cannot map an empty array.
            return np.asarray(np.load(path))


class Writer(AbstractContextManager):
    """Writes a capture, which can be read while it grows. Use it in a `with` statement."""

    def __init__(
        self, directory: str | Path, dtype: Any = np.float32, *, overwrite: bool = False
    ) -> None:
        self.directory = Path(directory)
        self.dtype = np.dtype(dtype)
        if self.dtype not in (np.float32, np.float64):
            raise ValueError(f"a capture holds float32 or float64, and not {self.dtype}.")
        self.directory.mkdir(exist_ok=True)
        for name in ("manifest.json", "checksums.npy", *(f"{table}.npy" for table in TABLES)):
            if (self.directory / name).exists() and not overwrite:
                raise FileExistsError(
                    f"{self.directory} already holds {name}. Choose another directory, or pass "
                    "overwrite=True."
                )
            (self.directory / name).unlink(missing_ok=True)
        rows: dict[str, tuple[Any, tuple[int, ...]]] = {
            "values": (self.dtype, ()),
            "row_ids": (np.int64, ()),
            "tensors": (np.int32, (3 + MAX_RANK,)),
            "losses": (np.float64, ()),
            "batches": (np.int64, (10,)),
        }
        self._tables = {
            name: _Table(self.directory / f"{name}.npy", *rows[name]) for name in TABLES
        }
        self._id = uuid.uuid4().hex
        self._names: dict[str, int] = {}
        self._slots: list[list[int]] = []
        self._step = self._batch = self._rows = 0
        self._pass: tuple[str, int] | None = None
        self._write_manifest(self._names)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for table in self._tables.values():
            table.file.close()

    def add(
        self,
        tensors: Mapping[str, Any],
        loss: Any,
        *,
        row_ids: Any = None,
        epoch: int = 0,
        phase: str = "train",
    ) -> None:
        """Appends one batch, whose tensors should come in the order of the forward pass.

        Steps and batches are counted as traintap counts them. Without `row_ids`, the rows of an
        epoch are numbered as they come, and the first tensor says how many there are.
        """
        arrays = {name: _to_numpy(value).astype(self.dtype) for name, value in tensors.items()}
        batch, rows = (self._batch, self._rows) if self._pass == (phase, epoch) else (0, 0)
        ids = _ids_of(arrays, row_ids, rows)
        names = dict(self._names)
        slots = _slots_of(arrays, names)
        first_slot = self._tables["tensors"].rows - (len(slots) if slots == self._slots else 0)
        firsts = [self._tables["row_ids"].rows, self._tables["values"].rows, first_slot]
        record = [_phase_number(phase), epoch, self._step, batch, 0, len(ids), *firsts, len(slots)]
        added = {
            "values": list(arrays.values()),
            "row_ids": [ids],
            "tensors": [] if slots == self._slots else [slots],
            "losses": [_to_numpy(loss).item()],
            "batches": [record],
        }
        # Nothing counts until all is written, so a batch that fails leaves no trace.
        written = {name: table.write(added[name]) for name, table in self._tables.items()}
        if names != self._names:
            self._write_manifest(names)
        for name, table in self._tables.items():
            table.count(written[name])
        self._names, self._slots, self._pass = names, slots, (phase, epoch)
        self._batch, self._rows = batch + 1, rows + len(ids)
        self._step += phase == "train"

    def _write_manifest(self, names: Mapping[str, int]) -> None:
        manifest = {"format": FORMAT, "version": 1, "id": self._id, "scalar": self.dtype.name}
        text = json.dumps(manifest | {"names": list(names), "dropped": 0, "gaps": []}, indent=2)
        unfinished = self.directory / "manifest.json.partial"
        unfinished.write_text(text + "\n")
        os.replace(unfinished, self.directory / "manifest.json")


def train_keras(
    writer: Writer, model: Any, x: Any, y: Any, sample_weight: Any = None, **place: Any
) -> dict[str, float]:
    """Calls `train_on_batch` of a compiled Keras 3 model, captures the step and returns its logs.

    It keeps the batch, each layer's output, the predictions, the loss and the updated weights.
    `place` takes the `row_ids` and the `epoch` of `Writer.add`.
    """
    tensors = _named("x", x) | _named("y_true", y) | _named("sample_weight", sample_weight)
    outputs: dict[str, Any] = {}

    def tapped(name: str, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        result = call(*arguments, **options)
        _add_output(outputs, name, result)
        return result

    # A stateless pass moves no statistics and no seeds, so it drops the units that training will.
    with ExitStack() as stack:
        for layer in model.layers:
            own = vars(layer).get("call")
            vars(layer)["call"] = partial(tapped, layer.name, layer.call)
            stack.callback(_restore_call, layer, own)
        trainable = [variable.value for variable in model.trainable_variables]
        others = [variable.value for variable in model.non_trainable_variables]
        y_pred, _ = model.stateless_call(trainable, others, x, training=True)
    tensors |= outputs | _named("y_pred", y_pred)

    model.reset_metrics()
    logs: dict[str, float] = model.train_on_batch(x, y, sample_weight, return_dict=True)
    tensors["loss"] = logs["loss"]
    for layer in model.layers:
        for weight in layer.weights:
            tensors[f"weight/{layer.name}/{_keras_name(layer, weight)}"] = weight.value
    writer.add(tensors, logs["loss"], **place)
    return logs


class TorchTaps:
    """Captures the steps of a PyTorch module: call `add` after each `optimizer.step()`.

    Values have the names that traintap's libtorch adapter gives them. With `as_dense`, the weight
    of a `Linear` becomes the "kernel" of a traintap `Dense`, which is its transpose.
    """

    def __init__(self, writer: Writer, module: Any, *, as_dense: bool = False) -> None:
        self._writer, self._module, self._as_dense = writer, module, as_dense
        self._outputs: dict[str, np.ndarray] = {}
        self._gradients: dict[str, np.ndarray] = {}
        self._hooks = [module.register_forward_pre_hook(lambda *_: self._forget())]
        for path, child in module.named_modules():
            if path:
                tap = partial(self._tap, path.replace(".", "/"))
                self._hooks.append(child.register_forward_hook(tap))

    def add(self, x: Any, y_true: Any, y_pred: Any, loss: Any, **place: Any) -> None:
        """`place` takes the `row_ids`, the `epoch` and the `phase` of `Writer.add`."""
        tensors = _named("x", x) | _named("y_true", y_true) | self._outputs
        tensors |= _named("y_pred", y_pred) | {"loss": loss}
        gradients = {name: self._gradients.get(name) for name in self._outputs}
        for path, parameter in self._module.named_parameters():
            name, arrange = self._weight_name(path)
            tensors[name] = arrange(_to_numpy(parameter))
            if parameter.grad is not None and place.get("phase", "train") == "train":
                gradients[name] = arrange(_to_numpy(parameter.grad))
        tensors |= {f"grad/{name}": each for name, each in gradients.items() if each is not None}
        self._writer.add(tensors, loss, **place)
        self._forget()

    def remove(self) -> None:
        """Takes the hooks off the module."""
        for hook in self._hooks:
            hook.remove()

    def _forget(self) -> None:
        self._outputs, self._gradients = {}, {}

    def _tap(self, path: str, _module: Any, _inputs: Any, result: Any) -> None:
        name = _add_output(self._outputs, path, result)
        gradients = self._gradients
        if name and _first(result).requires_grad:
            _first(result).register_hook(lambda seen: gradients.update({name: _to_numpy(seen)}))

    def _weight_name(self, path: str) -> tuple[str, Callable[[np.ndarray], np.ndarray]]:
        owner, _, part = path.rpartition(".")
        is_linear = type(self._module.get_submodule(owner)).__name__ == "Linear"
        name = f"weight/{path.replace('.', '/')}"
        if self._as_dense and is_linear and part == "weight":
            return name.removesuffix("weight") + "kernel", np.transpose
        return name, np.asarray


class _Table:
    """A .npy file that grows. NumPy pads a header so that its count of rows can rise in place."""

    def __init__(self, path: Path, dtype: Any, row: tuple[int, ...]) -> None:
        self.file = path.open("xb")
        self.dtype, self.row, self.rows = np.dtype(dtype), row, 0
        self.row_bytes = self.dtype.itemsize * math.prod(row)
        self.count(0)
        self.offset = self.file.tell()

    def write(self, arrays: Any) -> int:
        """Writes after the rows that are counted, and returns the number of new rows."""
        self.file.seek(self.offset + self.rows * self.row_bytes)
        size = sum(self.file.write(np.asarray(array, self.dtype).tobytes()) for array in arrays)
        self.file.flush()
        return size // self.row_bytes

    def count(self, added: int) -> None:
        self.rows += added
        header = io.BytesIO()
        fields = {"descr": self.dtype.str, "fortran_order": False, "shape": (self.rows, *self.row)}
        np.lib.format.write_array_header_1_0(header, fields)
        self.file.seek(0)
        self.file.write(header.getvalue())
        self.file.flush()


def _phase_number(phase: str) -> int:
    if phase not in PHASES:
        raise ValueError(f"there is no phase {phase!r}. Choose from {', '.join(PHASES)}.")
    return PHASES.index(phase)


def _ids_of(arrays: Mapping[str, np.ndarray], given: Any, rows_before: int) -> np.ndarray:
    first = next(iter(arrays.values()), np.zeros(()))
    rows = len(first) if first.ndim else 0
    ids = rows_before + np.arange(rows) if given is None else _to_numpy(given).ravel()
    if ids.size == 0 or ids.dtype.kind not in "iu":
        raise ValueError("a batch needs rows. Put its inputs first, or give integers as row_ids.")
    for name, array in arrays.items():
        if name.split("/")[0] in ("x", "y_true") and array.shape[:1] != ids.shape:
            raise ValueError(f"{name} has shape {array.shape}, but the batch has {ids.size} rows.")
    return ids


def _slots_of(arrays: Mapping[str, np.ndarray], names: dict[str, int]) -> list[list[int]]:
    """The rows of tensors.npy for a batch. New names are added to `names`."""
    slots, start = [], 0
    for name, array in arrays.items():
        stop = start + array.size
        if array.ndim > MAX_RANK or stop >= 2**31:
            raise ValueError(
                f"{name} has shape {array.shape}, but a tensor may have {MAX_RANK} axes, and a "
                "batch 2**31 - 1 numbers."
            )
        padding = [-1] * (MAX_RANK - array.ndim)
        slots.append([names.setdefault(name, len(names)), start, stop, *array.shape, *padding])
        start = stop
    return slots


def _to_numpy(value: Any) -> np.ndarray:
    """A copy, since a framework may change its own tensor in place."""
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
        value = (value.double() if value.is_floating_point() else value).numpy()
    return np.array(value)


def _named(name: str, value: Any) -> dict[str, Any]:
    """One array, or the children of `name` for a dictionary or a list of arrays."""
    if isinstance(value, list | tuple) and all(hasattr(part, "shape") for part in value):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        return {f"{name}/{key}": part for key, part in value.items()}
    return {} if value is None else {name: value}


def _first(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and result else result


def _add_output(outputs: dict[str, Any], layer: str, result: Any) -> str | None:
    """Keeps a layer's result, or the first of several, and returns its name."""
    if not hasattr(_first(result), "shape"):
        return None
    name, uses = f"output/{layer}", 0
    while name in outputs:
        uses += 1
        name = f"output/{layer}:{uses}"
    outputs[name] = _to_numpy(_first(result))
    return name


def _restore_call(layer: Any, own: Any) -> None:
    del vars(layer)["call"]
    if own is not None:
        vars(layer)["call"] = own


def _keras_name(layer: Any, weight: Any) -> str:
    """traintap's name for a weight, which tells apart those of a layer's parts."""
    parts = weight.path.split("/")
    if type(layer).__name__ == "Bidirectional":
        is_forward = any(weight is own for own in layer.forward_layer.weights)
        return f"{'forward' if is_forward else 'backward'}_{weight.name}"
    if type(layer).__name__ == "MultiHeadAttention":
        return f"{parts[-2].removeprefix('attention_')}_{weight.name}"
    is_unique = sum(other.name == weight.name for other in layer.weights) == 1
    return "/".join(parts[-1 if is_unique else -2 :])
