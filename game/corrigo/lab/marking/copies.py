"""Telling which hand-ins have the same weights, whatever their files and tensors are called."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from corrigo.drivers.onnx_data import tensors_of

WeightDigests = frozenset[tuple[bytes, int]]
"""The digest and the size of each of a network's floating-point tensors."""
_FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.FLOAT16)


def weight_digests(graph: bytes, stored: bytes = b"") -> WeightDigests:
    """The digests of an ONNX graph and of its safetensors file. A damaged pair has none."""
    with suppress(DecodeError, safetensors.SafetensorError, KeyError, TypeError, ValueError):
        weights = safetensors.numpy.load(stored) if stored else {}
        arrays = list(weights.values())
        for tensor in tensors_of(onnx.ModelProto.FromString(graph)):
            # `to_array` would open the file that a tensor with a `data_location` names.
            if tensor.data_type in _FLOATS and not (tensor.data_location or tensor.name in weights):
                arrays.append(onnx.numpy_helper.to_array(tensor))
        return frozenset((_digest(each), each.size) for each in arrays if each.dtype.kind == "f")
    return frozenset()


def copies_among(networks: Sequence[WeightDigests]) -> list[list[int]]:
    """For each network, the places of the others that have the same weights.

    An export adds a few constants. So two are copies if all the tensors of one are in the other,
    and make up most of it.
    """
    places = defaultdict(list)
    for place, digests in enumerate(networks):
        places[digests].append(place)
    sizes = {digests: sum(size for _, size in digests) for digests in places}

    def is_within(part: WeightDigests, whole: WeightDigests) -> bool:
        return part <= whole and 2 * sizes[part] > sizes[whole]

    alike = {
        one: [
            i for two in places if is_within(one, two) or is_within(two, one) for i in places[two]
        ]
        for one in places
    }
    return [[i for i in alike[digests] if i != place] for place, digests in enumerate(networks)]


def _digest(array: NDArray[Any]) -> bytes:
    """An exporter may transpose a matrix or widen its numbers, so neither changes the digest."""
    with np.errstate(over="ignore"):
        array = array.astype(np.float32, copy=False)
    return min(hashlib.sha256(each.tobytes()).digest() for each in (array, array.T))
