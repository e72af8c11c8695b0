"""Resemblyzer's voice encoder (Resemble AI, Apache-2.0), from its makers' package to an ONNX file.

The package would bring torch, so only its weights are taken. They become a graph of seven nodes, which is
too little to be worth the `onnx` library: the few fields of its format that it needs are written here.
"""

import hashlib
import io
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from vocal import launch
from vocal.audio.samples import Samples
from vocal.errors import UnavailableError
from vocal.providers import models

NAME = "onnx/resemble-ai/resemblyzer"
BANDS, WIDTH = 40, 256
_FILE = "encoder.onnx"
_PACKAGE = "Resemblyzer==0.1.4"
_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
_FETCH_LIMIT_S = 600
_FLOAT, _INT8, _INT32, _INT64 = 1, 3, 6, 7
_TYPES = {"float32": _FLOAT, "int8": _INT8, "int64": _INT64}


def install() -> Path:
    """The ONNX file, fetched and converted if need be."""
    return models.install(NAME, _build) / _FILE


def _build(into: Path) -> None:
    (into / _FILE).write_bytes(to_onnx(read_weights(_fetch())))


def _fetch() -> bytes:
    """Through the user's own installer, which knows their index, proxy and certificates."""
    uv = launch.find_uv()
    words = (
        [uv, "pip", "install", "--python", sys.executable] if uv else [sys.executable, "-m", "pip", "install"]
    )
    with tempfile.TemporaryDirectory() as folder:
        words += ["--quiet", "--no-deps", "--only-binary", ":all:", "--target", folder, _PACKAGE]
        try:
            subprocess.run(
                words,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=_FETCH_LIMIT_S,
            )
            return Path(folder, "resemblyzer/pretrained.pt").read_bytes()
        except (OSError, subprocess.SubprocessError) as error:
            lines = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip().splitlines()
            reason = (lines[-1].strip() if lines else str(error)).rstrip(".")
            raise UnavailableError(
                f"Could not fetch the voice encoder, {_PACKAGE}: {reason}.",
                "Check the network, then run `vocal models install resemblyzer`.",
            ) from error


class _DataOnly(pickle.Unpickler):
    """Imports nothing. A tensor comes out as the arguments that torch would have made it from."""

    def find_class(self, module: str, name: str) -> Any:
        return _Table if name == "OrderedDict" else lambda *arguments: arguments

    def persistent_load(self, pid: Any) -> Any:
        return pid[2]


class _Table(dict[str, Any]):
    """Unlike a plain dict, it takes the attributes that torch stores on it."""


def read_weights(checkpoint: bytes) -> dict[str, Samples]:
    if hashlib.sha256(checkpoint).hexdigest() != _SHA256:
        raise UnavailableError(
            f"The weights in {_PACKAGE} do not match their checksum.",
            "Check which package index you use, then run `vocal models install resemblyzer`.",
        )
    # torch's old format: three headers, the object, the names of its buffers, and then each buffer.
    source = io.BytesIO(checkpoint)
    *_, saved, names = (_DataOnly(source).load() for _ in range(5))
    buffers = {}
    for name in names:
        length = int.from_bytes(source.read(8), "little")
        buffers[name] = np.frombuffer(source.read(4 * length), "<f4")
    return {
        name: buffers[buffer][offset : offset + int(np.prod(shape))].reshape(shape)
        for name, (buffer, offset, shape, *_) in saved["model_state"].items()
    }


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """A protocol buffer, from the numbers that onnx.proto gives its fields."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            raw = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(raw)), raw]
    return b"".join(parts)


def _tensor(name: str, array: Any) -> bytes:
    dimensions = ((1, size) for size in array.shape)
    return _message(*dimensions, (2, _TYPES[array.dtype.name]), (8, name), (9, array.tobytes()))


def _port(name: str, kind: int) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, kind))))))


def _node(operator: str, inputs: list[str], outputs: list[str], domain: str = "", **numbers: int) -> bytes:
    attributes = ((5, _message((1, name), (3, value), (20, 2))) for name, value in numbers.items())
    wires = [(1, name) for name in inputs] + [(2, name) for name in outputs]
    return _message(*wires, (4, operator), *attributes, (7, domain))


def _gates(weights: Samples) -> Samples:
    """From torch's order (input, forget, cell, output) to ONNX's (input, output, forget, cell)."""
    return weights.reshape(4, WIDTH, -1)[[0, 3, 1, 2]].reshape(weights.shape)


def to_onnx(weights: dict[str, Samples]) -> bytes:
    """Takes `mels` (frame, window, band) and each window's `frames`, and gives `voices` (window, WIDTH)."""
    tensors: dict[str, Any] = {"second": np.array([1]), "first": np.array([0])}
    nodes, fed = [], "mels"
    for layer in range(3):
        w, r, *biases = (
            _gates(weights[f"lstm.{part}_l{layer}"])
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        tensors[f"b{layer}"] = np.concatenate(biases)[None]
        inputs, outputs = [fed, f"w{layer}", f"r{layer}", f"b{layer}", "frames"], [f"y{layer}", f"h{layer}"]
        if layer == 0:  # Its input is power, whose range is too wide for 8 bits.
            tensors |= {f"w{layer}": w[None], f"r{layer}": r[None]}
            nodes.append(_node("LSTM", inputs, outputs, hidden_size=WIDTH))
        else:
            inputs += ["", "", ""]
            for name, matrix in ((f"w{layer}", w), (f"r{layer}", r)):
                # Seven bits, since processors without VNNI overflow on eight.
                scale = np.abs(matrix).max(axis=1) / np.float32(63)
                tensors[name] = np.round(matrix.T / scale).astype(np.int8)[None]
                tensors |= {f"{name}s": scale[None], f"{name}z": np.zeros((1, len(scale)), np.int8)}
                inputs += [f"{name}s", f"{name}z"]
            nodes.append(_node("DynamicQuantizeLSTM", inputs, outputs, "com.microsoft", hidden_size=WIDTH))
        fed = f"x{layer}"
        nodes.append(_node("Squeeze", [f"y{layer}", "second"], [fed]))
    tensors |= {"linear": weights["linear.weight"], "bias": weights["linear.bias"]}
    nodes[-1:] = [
        _node("Squeeze", ["h2", "first"], ["state"]),
        _node("Gemm", ["state", "linear", "bias"], ["voices"], transB=1),
    ]
    graph = _message(
        *((1, node) for node in nodes),
        (2, "voice encoder"),
        *((5, _tensor(name, array)) for name, array in tensors.items()),
        (11, _port("mels", _FLOAT)),
        (11, _port("frames", _INT32)),
        (12, _port("voices", _FLOAT)),
    )
    operator_sets = (
        (8, _message((1, domain), (2, version))) for domain, version in (("", 14), ("com.microsoft", 1))
    )
    return _message((1, 8), (7, graph), *operator_sets)
