"""Turns a Keras 3 model into a file for traintap's load_model.

Usage: python from_keras.py MODEL.keras MODEL.safetensors     (needs keras and safetensors)

It writes nothing, and lists the reasons, if some layer or option would change the predictions and
traintap lacks it. It warns of options that affect only training, and of masks that traintap keeps
where Keras loses them.
"""

import argparse
import inspect
import sys
from dataclasses import dataclass
from typing import Any

import keras  # type: ignore[import-untyped]
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

Config = dict[str, Any]

ACTIVATIONS = (
    "linear",
    "relu",
    "sigmoid",
    "tanh",
    "softmax",
    "softplus",
    "gelu",
    "silu",
    "leaky_relu",
    "elu",
)
WINDOW = ("strides", "padding")
RECURRENT = ("units", "dropout", "return_sequences")

# For each type of layer, the options that are carried over. All others must have their defaults.
CARRIED: dict[str, tuple[str, ...]] = {
    "Activation": ("activation",),
    "Add": (),
    "BatchNormalization": ("momentum", "epsilon"),
    "Bidirectional": ("layer", "backward_layer"),
    "Concatenate": ("axis",),
    "Dense": ("units", "activation", "use_bias"),
    "Dropout": ("rate",),
    "Embedding": ("input_dim", "output_dim", "mask_zero"),
    "Flatten": (),
    "GRU": RECURRENT,
    "LSTM": RECURRENT,
    "LayerNormalization": ("epsilon",),
    "Masking": ("mask_value",),
    "MultiHeadAttention": ("num_heads", "key_dim", "value_dim", "dropout", "use_bias"),
    "Normalization": ("mean", "variance"),
    "Reshape": ("target_shape",),
    "ELU": (),
    "LeakyReLU": ("negative_slope",),
    "ReLU": (),
    "Softmax": (),
}
for axes in ("1D", "2D"):
    CARRIED[f"Conv{axes}"] = ("filters", "kernel_size", "activation", "use_bias", *WINDOW)
    for rule in ("Max", "Average"):
        CARRIED[f"{rule}Pooling{axes}"] = ("pool_size", *WINDOW)
        CARRIED[f"Global{rule}Pooling{axes}"] = ()

ACTIVATION_LAYERS = {"ELU": "elu", "LeakyReLU": "leaky_relu", "ReLU": "relu", "Softmax": "softmax"}
RENAMED = {"kernel_size": "size", "pool_size": "size"}
REAL_NUMBERS = ("momentum", "epsilon", "rate", "dropout", "mask_value")
WITHOUT_EFFECT = (
    "name",
    "seed",
    "unroll",
    "use_cudnn",
    "unit_forget_bias",
    "synchronized",
    "flash_attention",
    "weights",
)
ONLY_IN_TRAINING = ("_constraint", "activity_regularizer", "recurrent_dropout", "noise_shape")
KEEP_THE_MASK = (
    "Activation",
    "Add",
    "BatchNormalization",
    "Concatenate",
    "Dense",
    "Dropout",
    "LayerNormalization",
    "Normalization",
)


class Unsupported(Exception):
    """Its message lists all that cannot be carried over."""


@dataclass
class Node:
    """An input, or one use of a layer, in the converted model."""

    place: int
    masked: bool = False
    read_by_attention: bool = False


def input_shape(layer: Any) -> tuple[int, ...]:
    """A mask, if there is one, follows the input itself."""
    return tuple(keras.tree.flatten(layer.input)[0].shape)


def is_default(layer: Any, option: str, value: Any, default: Any) -> bool:
    """Keras spells out some defaults in a layer's config."""
    if isinstance(value, (list, tuple)) and len(set(value)) == 1:
        value = value[0]
    default = default[0] if isinstance(default, tuple) else default
    if option == "data_format":
        return bool(value == "channels_last")
    if option == "axis":
        return value in (-1, len(input_shape(layer)) - 1)
    if option == "attention_axes":
        return value in (None, 1)
    return bool(value == default)


def weights_of(layer: Any) -> dict[str, Any]:
    """A layer's variables under traintap's names."""
    if isinstance(layer, keras.layers.Bidirectional):
        sides = {"forward": layer.forward_layer, "backward": layer.backward_layer}
    elif isinstance(layer, keras.layers.MultiHeadAttention):
        sides = {
            side: getattr(layer, f"{side}_dense") for side in ("query", "key", "value", "output")
        }
    elif isinstance(layer, keras.layers.Normalization):
        features = input_shape(layer)[-1]
        statistics = {"mean": layer.mean, "variance": layer.variance}
        return {
            name: keras.ops.broadcast_to(keras.ops.ravel(value), [features])
            for name, value in statistics.items()
        }
    else:
        return {weight.name: weight for weight in layer.weights}
    return {
        f"{side}_{weight.name}": weight for side, part in sides.items() for weight in part.weights
    }


class Converter:
    """Collects the entries of a model file, as docs/design/formats.md describes them."""

    def __init__(self, model: Any) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.texts = {"traintap.format": "model", "traintap.version": "1"}
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self.count = 0
        self.names: dict[int, str] = {}
        self.causal: dict[int, bool] = {}
        self.taken: set[str] = set()
        self.scalar = np.float64 if model.variable_dtype == "float64" else np.float32

        if not getattr(model, "inputs", None):
            raise Unsupported(
                "the model has no graph. Build it as a Sequential or functional model, with an Input."
            )
        inputs = [self.add_input(tensor) for tensor in model.inputs]
        self.set("outputs", [node.place for node in self.add_model(model, inputs)])
        self.set("nodes", self.count)
        self.set("seed", 0)
        self.set("name", model.name.replace(":", "_"))
        self.set("scalar", "double" if self.scalar is np.float64 else "float")
        if self.errors:
            raise Unsupported("\n".join(dict.fromkeys(self.errors)))

    def set(self, key: str, value: Any) -> None:
        if isinstance(value, str):
            self.texts[key] = value
        else:
            self.arrays[key] = np.array(value, np.float64 if isinstance(value, float) else np.int64)

    def new_node(self, **entries: Any) -> Node:
        for key, value in entries.items():
            self.set(f"node/{self.count}/{key}", value)
        self.count += 1
        return Node(self.count - 1)

    def new_name(self, wanted: str) -> str:
        """Nested models may use one name twice."""
        name, number = wanted, 0
        while name in self.taken:
            number += 1
            name = f"{wanted}_{number}"
        self.taken.add(name)
        return name

    def add_input(self, tensor: Any) -> Node:
        shape = [-1 if length is None else length for length in tensor.shape[1:]]
        return self.new_node(name=self.new_name(tensor.name), shape=shape)

    def add_model(self, model: Any, inputs: list[Node]) -> list[Node]:
        if isinstance(model, keras.Sequential):
            for layer in model.layers:
                inputs = self.add_use(layer, inputs, {})
            return inputs
        known = {id(tensor): node for tensor, node in zip(model.inputs, inputs, strict=True)}
        pending = list(reversed(model.outputs))
        while pending:  # not by recursion, which a deep model would exhaust
            if id(pending[-1]) in known:
                pending.pop()
                continue
            history = pending[-1]._keras_history
            use = history.operation._inbound_nodes[history.node_index]
            tensors, options = self.arguments_of(history.operation, use.arguments)
            if missing := [tensor for tensor in tensors if id(tensor) not in known]:
                pending += reversed(missing)
                continue
            self.check_shapes(history.operation, [tensor.shape for tensor in tensors])
            nodes = self.add_use(history.operation, [known[id(t)] for t in tensors], options)
            known |= {
                id(tensor): nodes[min(i, len(nodes) - 1)] for i, tensor in enumerate(use.outputs)
            }
        return [known[id(tensor)] for tensor in model.outputs]

    def check_shapes(self, operation: Any, shapes: list[tuple[int, ...]]) -> None:
        kind = type(operation).__name__
        lengths = zip(*shapes, strict=False)
        if kind == "Add" and (
            len(set(map(len, shapes))) > 1 or any(len(set(axis) - {None}) > 1 for axis in lengths)
        ):
            self.errors.append(f'"{operation.name}" broadcasts {shapes}, which is not supported.')
        if kind == "MultiHeadAttention" and any(len(shape) != 3 for shape in shapes):
            self.errors.append(f'layer "{operation.name}" gets {shapes}, but must get sequences.')

    def arguments_of(self, operation: Any, arguments: Any) -> tuple[list[Any], Config]:
        """The tensors that one use gets, and its other arguments. Keras adds the masks itself."""
        options = dict(arguments.kwargs)
        given = [
            *arguments.args,
            *(options.pop(key, None) for key in ("inputs", "query", "value", "key")),
        ]
        for key in ("mask", "query_mask", "value_mask", "key_mask"):
            masks = [mask for mask in keras.tree.flatten(options.get(key)) if mask is not None]
            if not any(
                isinstance(mask._keras_history.operation, keras.layers.InputLayer) for mask in masks
            ):
                options.pop(key, None)
        values = [value for value in keras.tree.flatten(given) if value is not None]
        tensors = [value for value in values if isinstance(value, keras.KerasTensor)]
        if len(tensors) < len(values):
            self.errors.append(f'"{operation.name}" gets a constant, which is not supported.')
        return tensors, options

    def add_use(self, layer: Any, inputs: list[Node], options: Config) -> list[Node]:
        if isinstance(layer, keras.Sequential | keras.Function):
            return self.add_model(layer, inputs)
        kind = type(layer).__name__
        is_known = kind in CARRIED if isinstance(layer, keras.Layer) else kind == "Add"
        if not is_known or not type(layer).__module__.startswith("keras."):
            self.errors.append(
                f'layer "{layer.name}" is a {kind}, which is not supported.'
                if isinstance(layer, keras.Layer)
                else f'"{layer.name}" comes from keras.ops, of which only + is supported.'
            )
            return [Node(0)]
        causal = bool(options.pop("use_causal_mask", False))
        for option, value in options.items():
            if value is not None and value is not False:
                self.errors.append(
                    f'layer "{layer.name}" is called with {option}, which is not supported.'
                )

        sources = [node.place for node in inputs]
        kind, config = self.config_of(layer, kind)
        if kind == "MultiHeadAttention":
            config["use_causal_mask"] = causal
        if id(layer) in self.names:
            node = self.new_node(name=self.names[id(layer)], sources=sources)
            if self.causal[id(layer)] != causal:
                self.errors.append(f'layer "{layer.name}" is causal in only some of its uses.')
        else:
            name = self.names[id(layer)] = self.new_name(layer.name)
            entries = {f"config/{key}": value for key, value in config.items()}
            node = self.new_node(
                name=name,
                sources=sources,
                type=kind,
                trainable=getattr(layer, "trainable", True),
                **entries,
            )
            self.add_weights(layer, name)
            self.causal[id(layer)] = causal
        node.masked = self.follow_mask(layer, kind, config, inputs)
        return [node]

    def config_of(self, layer: Any, kind: str) -> tuple[str, Config]:
        """The layer's type and entries in traintap."""
        if not isinstance(layer, keras.Layer):  # the operator +
            return kind, {}
        self.check_options(layer, kind)
        given = layer.get_config()
        if kind == "Bidirectional":
            cell = type(layer.forward_layer).__name__
            if cell not in ("LSTM", "GRU") or type(layer.backward_layer).__name__ != cell:
                self.errors.append(f'layer "{layer.name}" must wrap an LSTM or a GRU.')
                return kind, {}
            sides = (layer.forward_layer, layer.backward_layer)
            for side in sides:
                self.check_options(side, cell, also=("go_backwards",))
            if sides[0].go_backwards or sides[0].units != sides[1].units:
                self.errors.append(
                    f'layer "{layer.name}" must have two directions of one size, the forward one first.'
                )
            return kind, {"cell": cell.lower()} | self.carried(
                sides[0], sides[0].get_config(), cell
            )
        if kind in ACTIVATION_LAYERS:
            if given.get("negative_slope", 0) != (0.2 if kind == "LeakyReLU" else 0):
                self.errors.append(f'layer "{layer.name}" has a negative_slope other than 0.2.')
            return "Activation", {"activation": ACTIVATION_LAYERS[kind]}
        return kind, {} if kind == "Normalization" else self.carried(layer, given, kind)

    def carried(self, layer: Any, given: Config, kind: str) -> Config:
        config = {RENAMED.get(option, option): given[option] for option in CARRIED[kind]}
        if config.get("activation") == "swish":
            config["activation"] = "silu"
        if config.get("activation", "linear") not in ACTIVATIONS:
            self.errors.append(
                f'layer "{layer.name}" has the activation {config.pop("activation")}, which is not supported.'
            )
        return {
            key: float(value) if key in REAL_NUMBERS else value for key, value in config.items()
        }

    def check_options(self, layer: Any, kind: str, also: tuple[str, ...] = ()) -> None:
        parameters = inspect.signature(type(layer).__init__).parameters
        for option, value in layer.get_config().items():
            if option in CARRIED[kind] + WITHOUT_EFFECT + also or option.endswith("_initializer"):
                continue
            if option.endswith(ONLY_IN_TRAINING):
                if value:
                    self.warnings.append(
                        f'layer "{layer.name}" loses its {option}, which affects only training.'
                    )
            elif (
                option in parameters
                and not option.endswith("_regularizer")
                and not is_default(layer, option, value, parameters[option].default)
            ):
                self.errors.append(
                    f'layer "{layer.name}" has {option}={value}, which is not supported.'
                )
        if getattr(layer, "zero_output_for_mask", False) and not also:
            self.errors.append(
                f'layer "{layer.name}" has zero_output_for_mask, which is not supported.'
            )
        if layer.compute_dtype not in ("float32", "float64"):
            self.warnings.append(
                f'layer "{layer.name}" computed in {layer.compute_dtype}, and will be more exact.'
            )

    def add_weights(self, layer: Any, name: str) -> None:
        if not isinstance(layer, keras.Layer):
            return
        for part, weight in weights_of(layer).items():
            values = np.array(keras.ops.convert_to_numpy(weight), self.scalar, order="C")
            self.arrays[f"weight/{name}/{part}"] = values
            if not layer.trainable:
                self.set(f"frozen/{name}/{part}", 1)
            penalty = getattr(weight, "regularizer", None)
            if isinstance(
                penalty, keras.regularizers.L1 | keras.regularizers.L2 | keras.regularizers.L1L2
            ):
                for norm, factor in penalty.get_config().items():
                    self.set(f"{norm}/{name}/{part}", float(factor))
            elif penalty is not None:
                self.warnings.append(f'layer "{layer.name}" loses the regularizer of its {part}.')

    def follow_mask(self, layer: Any, kind: str, config: Config, inputs: list[Node]) -> bool:
        """Whether the output has a mask in traintap. It warns where Keras would differ."""
        masked = [node.masked for node in inputs]
        loses_any = kind.startswith("GlobalMax") or kind == "GlobalAveragePooling2D"
        loses_any = loses_any or not isinstance(layer, keras.Layer)
        loses_any = loses_any or (kind in ("Add", "Concatenate") and not all(masked))
        if any(node.masked and (loses_any or node.read_by_attention) for node in inputs):
            self.warnings.append(
                f'layer "{layer.name}" keeps or applies a mask that Keras loses, '
                "so rows with padding may get other predictions."
            )
        if kind == "MultiHeadAttention" and masked[0]:
            self.warnings.append(
                f'layer "{layer.name}" gives other numbers for the steps that are padding, '
                "which matters if a later layer reads those."
            )
        if kind == "MultiHeadAttention":
            for node in inputs:
                node.read_by_attention = True
            return masked[0]
        if kind in KEEP_THE_MASK or config.get("return_sequences"):
            return any(masked)
        return kind == "Masking" or bool(config.get("mask_zero"))


def convert(source: str, target: str) -> None:
    try:
        model = keras.saving.load_model(source, compile=False)
    except (ValueError, TypeError) as error:  # as for a layer whose code is not at hand
        raise Unsupported(f"Keras cannot load it: {error}") from error
    converter = Converter(model)
    for warning in dict.fromkeys(converter.warnings):
        print(f"warning: {warning}", file=sys.stderr)
    save_file(converter.arrays, target, converter.texts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", help="a .keras file")
    parser.add_argument("target", help="the safetensors file to write")
    arguments = parser.parse_args()
    try:
        convert(arguments.source, arguments.target)
    except (Unsupported, OSError, SafetensorError) as error:
        print(f"cannot convert {arguments.source}:\n{error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
