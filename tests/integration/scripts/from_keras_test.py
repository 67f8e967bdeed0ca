"""Models that real Keras saved predict the same in traintap after examples/python/from_keras.py."""

import contextlib
import io
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["KERAS_BACKEND"] = "numpy"
sys.dont_write_bytecode = True

import keras
import numpy as np
from keras import layers
from safetensors.numpy import load_file, save_file

SCRIPT = Path(__file__).parents[3] / "examples" / "python" / "from_keras.py"
PROGRAM = Path(sys.argv[1], "model_files").resolve()
RANDOM = np.random.default_rng(1)


def numbers(*row):
    return RANDOM.normal(size=(5, *row)).astype("float32")


def padded_ids():
    ids = RANDOM.integers(3, size=(5, 6)) * RANDOM.integers(1, 5, size=(5, 6))
    ids[:, 2] = 1
    return ids.astype("float32")


def table():
    x = 40 + 9 * numbers(4)
    normalization = layers.Normalization()
    normalization.adapt(x)
    hidden = layers.Dense(6, "gelu", kernel_regularizer=keras.regularizers.L1L2(0.1, 0.2))
    stack = [normalization, hidden, layers.BatchNormalization(), layers.Dropout(0.5)]
    stack += [layers.Dense(5, "swish", trainable=False), layers.LeakyReLU(0.2), layers.Dense(3)]
    return keras.Sequential([keras.Input((4,)), *stack, layers.Softmax()]), {"x": x}


def images():
    stack = [layers.Conv2D(3, (3, 2), strides=(1, 2), padding="same"), layers.ReLU()]
    stack += [
        layers.MaxPooling2D(),
        layers.Conv2D(2, 2, use_bias=False),
        layers.AveragePooling2D(2),
    ]
    stack += [layers.Reshape((-1, 2)), layers.Conv1D(2, 2, padding="causal"), layers.Flatten()]
    return keras.Sequential([keras.Input((12, 12, 2)), *stack]), {"x": numbers(12, 12, 2)}


def tagger():
    stack = [layers.Embedding(9, 4, mask_zero=True), layers.GRU(3, return_sequences=True)]
    stack += [layers.BatchNormalization()]
    stack += [
        layers.Bidirectional(layers.LSTM(2, return_sequences=True)),
        layers.Dense(3, "softmax"),
    ]
    return keras.Sequential([keras.Input((None,)), *stack]), {"x": padded_ids()}


def transformer():
    steps = keras.Input((None, 4))
    x = steps + layers.MultiHeadAttention(2, 3)(steps, steps, use_causal_mask=True)
    x = layers.LayerNormalization()(x)
    outputs = [layers.GlobalMaxPooling1D()(x), layers.Dense(2, "elu")(x)]
    return keras.Model(steps, outputs), {"x": numbers(7, 4)}


def nested_twins():
    """Both inputs pass one nested model, which holds another, and two layers have one name."""
    inner = keras.Sequential([layers.Dense(3, "tanh", name="same")])
    ids = keras.Input((6,))
    code = layers.GlobalAveragePooling1D()(inner(layers.Embedding(9, 4, mask_zero=True)(ids)))
    encoder = keras.Model(ids, code)
    left, right = keras.Input((6,), name="left"), keras.Input((6,), name="right")
    both = layers.Concatenate()([encoder(left), encoder(right)])
    model = keras.Model([left, right], layers.Dense(1, "sigmoid", name="same")(both))
    return model, {"x/left": padded_ids(), "x/right": padded_ids()}


def masked_cross_attention():
    query, ids = keras.Input((3, 2), name="query"), keras.Input((6,), name="ids")
    words = layers.Bidirectional(layers.GRU(2, return_sequences=True))(
        layers.Embedding(9, 4, mask_zero=True)(ids)
    )
    context = layers.MultiHeadAttention(2, 2, value_dim=3)(query=query, value=words)
    return keras.Model([query, ids], layers.LSTM(2)(context)), {
        "x/query": numbers(3, 2),
        "x/ids": padded_ids(),
    }


def convert(model):
    """Runs the script, and returns its exit status and its messages."""
    model.save("model.keras")
    Path("model.safetensors").unlink(missing_ok=True)
    sys.argv = [str(SCRIPT), "model.keras", "model.safetensors"]
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        status = runpy.run_path(str(SCRIPT))["main"]()
    return status, messages.getvalue()


def check_predictions(model, fields):
    for weight in model.weights:
        if "normalization/" not in weight.path or "batch" in weight.path:
            weight.assign(weight.numpy() + RANDOM.uniform(0, 0.3, weight.shape))
    result = convert(model)
    assert result == (0, ""), result
    save_file(fields, "data.safetensors")
    subprocess.run(
        [PROGRAM, "predict", "model.safetensors", "data.safetensors", "y.safetensors"], check=True
    )
    inputs = list(fields.values())
    expected = keras.tree.flatten(
        model.predict(inputs if len(inputs) > 1 else inputs[0], verbose=0)
    )
    found = load_file("y.safetensors")
    assert len(found) == len(expected)
    for number, values in enumerate(expected):
        np.testing.assert_allclose(found[str(number)], values, 0, 1e-5, False)


def check_way_back():
    """Runs the manual's recipe for taking weights to Keras."""
    source, fields = table()
    assert convert(source) == (0, "")
    saved = load_file("model.safetensors")
    weights = {k.removeprefix("weight/"): v for k, v in saved.items() if k.startswith("weight/")}
    save_file(weights, "weights.safetensors")
    model = keras.models.clone_model(source)
    page = (SCRIPT.parents[2] / "docs" / "from-keras.md").read_text()
    section = page.split("## Move a model")[1]
    sys.path.append(str(SCRIPT.parent))
    exec(section.split("```python")[1].split("```")[0], {"keras": keras, "model": model})  # noqa: S102
    np.testing.assert_allclose(model(fields["x"]), source(fields["x"]), 0, 1e-6, False)


def check_refusals():
    stack = [layers.Conv1D(2, 2, dilation_rate=2, name="wide"), layers.Dense(2, "mish", name="odd")]
    stack += [
        layers.LSTM(2, go_backwards=True, return_sequences=True),
        layers.SimpleRNN(2, name="plain"),
    ]
    status, messages = convert(keras.Sequential([keras.Input((8, 2)), *stack]))
    assert status == 1 and not Path("model.safetensors").exists()
    for phrase in (
        '"wide" has dilation_rate',
        "activation mish",
        "go_backwards",
        '"plain" is a SimpleRNN',
    ):
        assert phrase in messages, messages

    stack = [
        layers.Masking(),
        layers.Dense(2, kernel_constraint="max_norm"),
        layers.GlobalMaxPooling1D(),
    ]
    status, messages = convert(keras.Sequential([keras.Input((8, 2)), *stack]))
    assert (
        status == 0 and "kernel_constraint" in messages and "mask that Keras loses" in messages
    ), messages


def check_operations():
    x = keras.Input((3, 4))
    others = [keras.ops.concatenate([x, x], 1), keras.ops.softmax(x), x + layers.Dense(1)(x)]
    status, messages = convert(keras.Model(x, others))
    assert status == 1 and messages.count("keras.ops") == 2 and "broadcasts" in messages, messages

    steps = layers.Masking()(x)
    for output, phrase in (
        (layers.LSTM(2)(steps + steps), "mask that Keras loses"),
        (layers.MultiHeadAttention(1, 2)(steps, steps), "steps that are padding"),
    ):
        status, messages = convert(keras.Model(x, output))
        assert status == 0 and phrase in messages, messages


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        keras.utils.set_random_seed(1)
        for make in (table, images, tagger, transformer, nested_twins, masked_cross_attention):
            print(make.__name__, flush=True)
            check_predictions(*make())
        check_way_back()
        check_refusals()
        check_operations()


if __name__ == "__main__":
    main()
