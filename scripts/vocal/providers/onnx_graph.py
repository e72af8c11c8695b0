"""Writes ONNX files. The `onnx` library holds a whole model in memory, and few fields of it are needed."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7, "float16": 10}
_MICROSOFT = ("DynamicQuantizeLSTM", "DynamicQuantizeMatMul", "QuickGelu")
_LARGE_BYTES = 65536
"""ONNX Runtime maps a tensor from its file, instead of copying it, where it starts at a multiple of this."""
Attribute = int | float | Sequence[int]


def _varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: tuple[int, int | float | str | bytes]) -> bytes:
    """A protocol buffer, from the numbers that onnx.proto gives its fields."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), np.float32(value).tobytes()]
        else:
            raw = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(raw)), raw]
    return b"".join(parts)


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, float):
        return _message((1, name), (2, value), (20, 1))
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, 2))
    return _message((1, name), *((8, one) for one in value), (20, 7))


def _port(name: str, kind: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, TYPES[kind]))))))


def seven_bits(matrix: Any) -> tuple[Any, Any]:
    """Whole numbers with a column for each row of `matrix`, and each column's scale.

    With eight bits the sums overflow on processors without VNNI, and nothing reports it.
    """
    scale = np.maximum(np.abs(matrix).max(axis=1), 1e-12).astype(np.float32) / np.float32(63)
    return np.rint(matrix / scale[:, None]).astype(np.int8).T, scale


class Graph:
    """An input of a node is a name, an array, or a list of whole numbers."""

    def __init__(self, spill: tuple[str, BinaryIO] | None = None) -> None:
        """With `spill`, the name and handle of a file beside the graph's, large tensors go there at once."""
        self._spill = spill
        self._nodes: list[bytes] = []
        self._tensors: list[bytes] = []

    def constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"c{len(self._tensors)}"
        head = _message(*((1, size) for size in array.shape), (2, TYPES[array.dtype.name]), (8, name))
        if self._spill and array.nbytes >= _LARGE_BYTES:
            location, file = self._spill
            file.write(bytes(-file.tell() % _LARGE_BYTES))
            place = {"location": location, "offset": file.tell(), "length": array.nbytes}
            file.write(array.tobytes())
            body = _message(*((13, _message((1, key), (2, str(at)))) for key, at in place.items()), (14, 1))
        else:
            body = _message((9, array.tobytes()))
        self._tensors.append(head + body)
        return name

    def several(self, results: int, operator: str, *inputs: Any, **attributes: Attribute) -> list[str]:
        outputs = [f"n{len(self._nodes)}.{at}" for at in range(results)]
        self._add(operator, inputs, outputs, attributes)
        return outputs

    def __call__(self, operator: str, *inputs: Any, **attributes: Attribute) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def _add(
        self, operator: str, inputs: Sequence[Any], outputs: list[str], attributes: Mapping[str, Attribute]
    ) -> None:
        node = _message(
            *((1, one if isinstance(one, str) else self.constant(one)) for one in inputs),
            *((2, name) for name in outputs),
            (4, operator),
            *((5, _attribute(name, value)) for name, value in attributes.items()),
            (7, "com.microsoft" if operator in _MICROSOFT else ""),
        )
        self._nodes.append(node)

    def model(self, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> bytes:
        """`inputs` gives the type of each, and `outputs` the node's result that each stands for."""
        for name, result in outputs.items():
            self._add("Identity", [result], [name], {})
        graph = _message(
            *((1, node) for node in self._nodes),
            (2, "graph"),
            *((5, tensor) for tensor in self._tensors),
            *((11, _port(name, kind)) for name, kind in inputs.items()),
            *((12, _port(name, "float32")) for name in outputs),
        )
        sets = (
            (8, _message((1, domain), (2, version))) for domain, version in (("", 17), ("com.microsoft", 1))
        )
        return _message((1, 8), (7, graph), *sets)
