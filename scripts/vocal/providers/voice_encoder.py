"""Resemblyzer's voice encoder (Resemble AI, Apache-2.0), from its makers' package to an ONNX file.

The package would bring torch, so only its weights are taken.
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
from vocal.providers.onnx_graph import Graph, seven_bits

NAME = "onnx/resemble-ai/resemblyzer"
BANDS, WIDTH = 40, 256
_FILE = "encoder.onnx"
_PACKAGE = "Resemblyzer==0.1.4"
_SHA256 = "39373b86598fa3da9fcddee6142382efe09777e8d37dc9c0561f41f0070f134e"
_FETCH_LIMIT_S = 600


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


def _gates(weights: Samples) -> Samples:
    """From torch's order (input, forget, cell, output) to ONNX's (input, output, forget, cell)."""
    return weights.reshape(4, WIDTH, -1)[[0, 3, 1, 2]].reshape(weights.shape)


def to_onnx(weights: dict[str, Samples]) -> bytes:
    """Takes `mels` (frame, window, band) and each window's `frames`, and gives `voices` (window, WIDTH)."""
    graph, fed = Graph(), "mels"
    for layer in range(3):
        w, r, *biases = (
            _gates(weights[f"lstm.{part}_l{layer}"])
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        rest = np.concatenate(biases)[None], "frames"
        if layer == 0:  # Its input is power, whose range is too wide for 8 bits.
            each, last = graph.several(2, "LSTM", fed, w[None], r[None], *rest, hidden_size=WIDTH)
        else:
            (w, w_scale), (r, r_scale) = ((part[None] for part in seven_bits(matrix)) for matrix in (w, r))
            zeros = np.zeros(w_scale.shape, np.int8)
            inputs = fed, w, r, *rest, "", "", "", w_scale, zeros, r_scale, zeros
            each, last = graph.several(2, "DynamicQuantizeLSTM", *inputs, hidden_size=WIDTH)
        fed = graph("Squeeze", each, [1])
    state = graph("Squeeze", last, [0])
    voices = graph("Gemm", state, weights["linear.weight"], weights["linear.bias"], transB=1)
    return graph.model({"mels": "float32", "frames": "int32"}, {"voices": voices})
