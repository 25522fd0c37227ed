"""Reading an ONNX file together with the weights that torch keeps in a `.data` file beside it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from corrigo.drivers.graph import MAX_BYTES
from corrigo.errors import UserError


def read_model(path: Path) -> bytes:
    """A whole model. torch may have put its weights beside it, in `NAME.onnx.data`."""

    def read(file: Path) -> bytes:
        if not file.is_file():
            raise UserError("there is no such file")
        if file.stat().st_size > MAX_BYTES:
            raise UserError(f"it is too big: a model may hold {MAX_BYTES:,} bytes")
        return file.read_bytes()

    @cache
    def beside(name: str) -> bytes:
        weights = path.with_name(f"{path.name}.data")
        if name != weights.name or not weights.is_file() or weights.is_symlink():
            raise UserError("its weights are in another file. Export it with external_data=False")
        return read(weights)

    return with_data(read(path), beside)


def with_data(data: bytes, beside: Callable[[str], bytes]) -> bytes:
    """The model with the tensors that it keeps in another file, which `beside` gives by name."""
    size = 0
    try:
        model = onnx.ModelProto.FromString(data)
        for tensor in model.graph.initializer:
            if tensor.external_data:
                entry = {each.key: each.value for each in tensor.external_data}
                first, whole = int(entry.get("offset", 0)), beside(entry.get("location", ""))
                tensor.raw_data = whole[first : first + int(entry.get("length", len(whole)))]
                tensor.ClearField("external_data")
                tensor.ClearField("data_location")
                if (size := size + len(tensor.raw_data)) > MAX_BYTES:
                    raise UserError(f"it is too big: a model may hold {MAX_BYTES:,} bytes")
    except (DecodeError, ValueError) as error:
        raise (
            error if isinstance(error, UserError) else UserError(f"the graph is damaged ({error})")
        ) from None
    return bytes(model.SerializeToString())
