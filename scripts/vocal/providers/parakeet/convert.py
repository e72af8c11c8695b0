"""From NVIDIA's checkpoint to three ONNX graphs, with one tensor in memory at a time.

The encoder is a FastConformer: it turns each 80 ms of sound into a frame. The predictor is a small language
model over the tokens so far. The joint takes one of each, and scores the next token and how far to move on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from vocal import progress
from vocal.providers.onnx_graph import TYPES, Graph, seven_bits

MOST_FRAMES = 416
_LAYERS, _WIDTH, _HEADS, _TAPS = 24, 1024, 8, 9
_HEAD = _WIDTH // _HEADS
Tensors = Callable[[str], Any]


def _under(tensors: Tensors, prefix: str) -> Tensors:
    return lambda name: tensors(f"{prefix}.{name}")


def _dense(graph: Graph, fed: str, weight: Any, bias: Any = None) -> str:
    rest = () if bias is None else ("", bias)
    return graph("DynamicQuantizeMatMul", fed, *seven_bits(weight.reshape(len(weight), -1)), *rest)


def _layer(graph: Graph, fed: str, tensors: Tensors) -> str:
    return _dense(graph, fed, tensors("weight"), tensors("bias"))


def _swish(graph: Graph, fed: str) -> str:
    return graph("QuickGelu", fed, alpha=1.0)


class _Encoder:
    def __init__(self, graph: Graph, tensors: Tensors) -> None:
        self._graph = graph
        self.frames = self._subsampled(_under(tensors, "encoder.subsampling"))
        length = graph("Shape", self.frames, end=1)
        self._length = length
        # Row r of the table is the distance MOST_FRAMES - 1 - r, from a frame to one that it attends to.
        distances = MOST_FRAMES - 1 - np.arange(2 * MOST_FRAMES)
        angles = np.outer(distances, 1e4 ** -(np.arange(_WIDTH) // 2 * 2 / _WIDTH))
        self._distances = np.where(np.arange(_WIDTH) % 2, np.cos(angles), np.sin(angles)).astype(np.float32)
        self._rows = graph("Sub", [MOST_FRAMES], length), graph("Add", [MOST_FRAMES], length)
        self._last = graph("Sub", length, [1])
        self._by_frame = graph("Concat", [_HEADS], length, [-1], axis=0)

    def _subsampled(self, tensors: Tensors) -> str:
        """These convolutions stay in 32 bits: they are small, and rounding them costs words."""
        graph = self._graph

        def convolved(fed: str, at: int, **attributes: Any) -> str:
            return graph(
                "Conv", fed, tensors(f"layers.{at}.weight"), tensors(f"layers.{at}.bias"), **attributes
            )

        halving: dict[str, Any] = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        fed = graph("Relu", convolved(graph("Unsqueeze", "mels", [0, 1]), 0, **halving))
        for at in (2, 5):
            fed = graph("Relu", convolved(convolved(fed, at, group=256, **halving), at + 1))
        fed = graph("Flatten", graph("Transpose", fed, perm=[0, 2, 1, 3]), axis=2)
        return _layer(graph, fed, _under(tensors, "linear"))

    def add_block(self, tensors: Tensors) -> None:
        def normed(name: str) -> str:
            norm = _under(tensors, f"norm_{name}")
            return self._graph("LayerNormalization", self.frames, norm("weight"), norm("bias"))

        for part, name, norm in (
            (self._feed_forward, "feed_forward1", "feed_forward1"),
            (self._attention, "self_attn", "self_att"),
            (self._convolution, "conv", "conv"),
            (self._feed_forward, "feed_forward2", "feed_forward2"),
        ):
            self.frames = self._graph("Add", self.frames, part(normed(norm), _under(tensors, name)))
        self.frames = normed("out")

    def _feed_forward(self, fed: str, tensors: Tensors) -> str:
        wide = _swish(self._graph, _dense(self._graph, fed, tensors("linear1.weight")))
        return _dense(self._graph, wide, 0.5 * tensors("linear2.weight"))

    def _attention(self, fed: str, tensors: Tensors) -> str:
        graph, shrink = self._graph, _HEAD**-0.5

        def by_head(rows: str, *order: int) -> str:
            return graph("Transpose", graph("Reshape", rows, [-1, _HEADS, _HEAD]), perm=order)

        stacked = np.vstack([shrink * tensors("q_proj.weight"), *(tensors(f"{x}_proj.weight") for x in "kv")])
        queries, keys, values = graph.several(3, "Split", _dense(graph, fed, stacked), axis=1)
        queries = by_head(queries, 1, 0, 2)

        def scores(bias: str, against: str) -> str:
            return graph(
                "MatMul", graph("Add", queries, shrink * tensors(bias)[:, None]), by_head(against, 1, 2, 0)
            )

        # The keys of the distances are the same for any sound. Only the rows in use are read from the disk.
        table = (self._distances @ tensors("relative_k_proj.weight").T).astype(np.float16)
        near = scores("bias_v", graph("Cast", graph("Slice", table, *self._rows), to=TYPES["float32"]))
        # Read with rows that are one shorter, each frame's scores move along to stand under their frames.
        near = graph("Slice", graph("Flatten", near), self._last, [-1], [1])
        near = graph("Slice", graph("Reshape", near, self._by_frame), [0], self._length, [2])
        shares = graph("Softmax", graph("Add", scores("bias_u", keys), near))
        mixed = graph("Transpose", graph("MatMul", shares, by_head(values, 1, 0, 2)), perm=[1, 0, 2])
        return _dense(graph, graph("Flatten", mixed), tensors("o_proj.weight"))

    def _convolution(self, fed: str, tensors: Tensors) -> str:
        graph = self._graph
        signal, gate = graph.several(
            2, "Split", _dense(graph, fed, tensors("pointwise_conv1.weight")), axis=1
        )
        gated = graph("Mul", signal, graph("Sigmoid", gate))
        # The batch norm is folded in. ONNX Runtime's quick depthwise convolution takes only images.
        norm = _under(tensors, "norm")
        gain = norm("weight") / np.sqrt(norm("running_var") + 1e-5)
        taps = (tensors("depthwise_conv.weight") * gain[:, None, None])[:, :, None]
        image = graph("Reshape", graph("Transpose", gated), [1, _WIDTH, 1, -1])
        bias = norm("bias") - gain * norm("running_mean")
        image = graph("Conv", image, taps, bias, group=_WIDTH, pads=[0, _TAPS // 2] * 2)
        shifted = graph("Transpose", graph("Reshape", image, [_WIDTH, -1]))
        return _dense(graph, _swish(graph, shifted), tensors("pointwise_conv2.weight"))


def _encoder(graph: Graph, tensors: Tensors) -> bytes:
    """Takes `mels` (instant, band) and gives `frames` (frame, 640)."""
    encoder = _Encoder(graph, tensors)
    with progress.task("Converting Parakeet", _LAYERS) as update:
        for at in range(_LAYERS):
            encoder.add_block(_under(tensors, f"encoder.layers.{at}"))
            update(at + 1)
    frames = _layer(graph, encoder.frames, _under(tensors, "encoder_projector"))
    return graph.model({"mels": "float32"}, {"frames": frames})


def _predictor(graph: Graph, tensors: Tensors) -> bytes:
    """Takes `tokens` and `states` (path, 4 * 640), and gives `expected` (path, 640) and `next_states`."""
    embedding = tensors("decoder.embedding.weight").astype(np.float16)
    fed = graph("Cast", graph("Gather", embedding, "tokens"), to=TYPES["float32"])
    states, lstm = graph.several(4, "Split", "states", axis=1), _under(tensors, "decoder.lstm")
    for at in range(2):
        output, cell = states[2 * at : 2 * at + 2]
        weight = np.hstack([lstm(f"weight_{part}_l{at}") for part in ("ih", "hh")])
        bias = sum(lstm(f"bias_{part}_l{at}") for part in ("ih", "hh"))
        gates = graph.several(
            4, "Split", _dense(graph, graph("Concat", fed, output, axis=1), weight, bias), axis=1
        )
        admit, retain, emit = (graph("Sigmoid", gates[gate]) for gate in (0, 1, 3))
        cell = graph("Add", graph("Mul", retain, cell), graph("Mul", admit, graph("Tanh", gates[2])))
        fed = graph("Mul", emit, graph("Tanh", cell))
        states[2 * at : 2 * at + 2] = fed, cell
    expected = _layer(graph, fed, _under(tensors, "decoder.decoder_projector"))
    outputs = {"expected": expected, "next_states": graph("Concat", *states, axis=1)}
    return graph.model({"tokens": "int64", "states": "float32"}, outputs)


def _joint(graph: Graph, tensors: Tensors) -> bytes:
    """Gives the log probabilities of `tokens`, the blank last, and of `strides` of 0 to 4 frames."""
    logits = _layer(graph, graph("Relu", graph("Add", "frames", "expected")), _under(tensors, "joint.head"))
    tokens, strides = graph.several(2, "Split", logits, [len(tensors("joint.head.bias")) - 5, 5], axis=1)
    outputs = {"tokens": graph("LogSoftmax", tokens), "strides": graph("LogSoftmax", strides)}
    return graph.model({"frames": "float32", "expected": "float32"}, outputs)


@contextmanager
def _graph(into: Path, name: str) -> Iterator[Graph]:
    with (into / f"{name}.data").open("wb") as file:
        yield Graph((f"{name}.data", file))


def convert(checkpoint: Path, into: Path) -> None:
    from safetensors import safe_open

    def tensor(name: str) -> Any:
        # Opened anew each time, since the pages of a mapped file count as memory until it is closed.
        with safe_open(checkpoint, "np") as file:
            return file.get_tensor(name)

    for name, build in (("encoder", _encoder), ("predictor", _predictor), ("joint", _joint)):
        with _graph(into, name) as graph:
            (into / f"{name}.onnx").write_bytes(build(graph, tensor))
