"""Reading an ONNX file together with the weights that torch keeps in a `.data` file beside it.

A model names that file, but a course system renames both. So the name in the model is never used
as a path: it only helps to choose among the `.data` files that lie beside the model.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from corrigo.drivers.graph import MAX_BYTES
from corrigo.errors import UserError
from corrigo.store.course_names import student_of
from corrigo.store.home import visible_files
from corrigo.store.naming import folded

_DATA = re.compile(r"(\.|\.onnx_)data(?![a-z])", re.IGNORECASE)
_ENDINGS = re.compile(r"\.(onnx_data|onnx|data|txt)(?![a-z])")
_BEGINNING = re.compile(rb"\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]")
"""A model's first field is the version of its format, and the tag of another field follows."""
_TOO_BIG = f"it is too big: a model may hold {MAX_BYTES:,} bytes"
_ADVICE = "Put its own .data file beside it, or export it with external_data=False"


def is_model(name: str, file: Path) -> bool:
    """Whether the file begins as an ONNX model does, or is at least named as one."""
    with file.open("rb") as stream:
        begins_so = _BEGINNING.match(stream.read(3))
    return name.lower().endswith(".onnx") or bool(begins_so and not _DATA.search(name))


def read_model(path: Path) -> bytes:
    """A whole model, with any weights that are in a `.data` file beside it."""
    if not path.is_file():
        raise UserError("there is no such file")
    beside = {file.name: file for file in visible_files(path.parent, "*") if file.is_file()}
    return whole_model(path.name, beside | {path.name: path})


def whole_model(name: str, folder: Mapping[str, Path]) -> bytes:
    """The model of this name, with its weights. `folder` has it and its neighbours, by name."""
    model, size = _parsed(folder[name]), 0
    if parts := _outside(model):
        data = _read(folder[_data_for(name, folder)])
        for tensor, _, first, length in parts:
            if first + (length or 0) > len(data):
                raise UserError("its .data file is cut short, or is another model's")
            tensor.raw_data = data[first : None if length is None else first + length]
            tensor.ClearField("external_data")
            tensor.ClearField("data_location")
            if (size := size + len(tensor.raw_data)) > MAX_BYTES:
                raise UserError(_TOO_BIG)
    return bytes(model.SerializeToString())


def tensors_of(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    yield from model.graph.initializer
    for node in model.graph.node:
        yield from (each.t for each in node.attribute if each.HasField("t"))


def _data_for(name: str, folder: Mapping[str, Path]) -> str:
    """The name of the model's `.data` file. A file that may be another model's is never taken."""
    theirs = {n: file for n, file in folder.items() if student_of(n) == student_of(name)}
    files = [n for n, file in theirs.items() if _DATA.search(n) and not file.is_symlink()]
    files = [n for n in files if n != name]
    others = [n for n, file in theirs.items() if n != name and is_model(n, file)]
    # `final.onnx` goes with `final.onnx.data`, and `model (1).onnx` with `model.onnx (1).data`.
    owned, stems = {*map(_stem, others)} - {_stem(name)}, {*map(_stem, files)}
    free = [n for n in files if _stem(n) not in owned]
    alike = [n for n in free if _stem(n) == _stem(name)]
    rivals = [_wanted(theirs[n]) for n in others if _stem(n) not in stems]
    location, size = _wanted(folder[name])
    if location in free and location not in (wanted for wanted, _ in rivals):
        if alike and location not in alike:
            raise UserError(f"its weights may be in {alike[0]} or in {location}. Remove one")
        return location
    if alike:
        return min(alike, key=lambda n: n != f"{name}.data")
    # What is left is to go by size, which is the same for every student with the same network.
    fitting = [n for n in free if theirs[n].stat().st_size == size]
    is_one_owner = student_of(name) or not others or _stem(name) == _stem(location)
    if is_one_owner and len(fitting) == 1 and size not in (wanted for _, wanted in rivals):
        return fitting[0]
    doubt = "which may be another model's" if fitting else "which is not beside it"
    raise UserError(f"its weights are in another file, {doubt}. {_ADVICE}")


def _stem(name: str) -> str:
    return _ENDINGS.sub("", folded(name))


def _wanted(file: Path) -> tuple[str, int]:
    """The name and the size that a model's `.data` file had when the model was written."""
    try:
        parts = _outside(_parsed(file))
    except UserError:
        parts = []
    ends = (first + (length or 0) for _, _, first, length in parts)
    return (parts[0][1], max(ends)) if parts else ("", -1)


def _outside(model: onnx.ModelProto) -> list[tuple[onnx.TensorProto, str, int, int | None]]:
    """Each tensor that is in another file, with that file's name, its offset and its length."""
    parts = []
    for tensor in tensors_of(model):
        if entry := {each.key: each.value for each in tensor.external_data}:
            first, length = entry.get("offset", "0"), entry.get("length", "")
            if not re.fullmatch("[0-9]{1,18} [0-9]{0,18}", f"{first} {length}"):
                raise UserError("the graph is damaged (a tensor's offset or length is no number)")
            location = entry.get("location", "")
            parts.append((tensor, location, int(first), int(length) if length else None))
    if len({location for _, location, _, _ in parts}) > 1:
        raise UserError("its weights are in several other files. Export it as one file")
    return parts


def _parsed(file: Path) -> onnx.ModelProto:
    try:
        model: onnx.ModelProto = onnx.ModelProto.FromString(_read(file))
    except DecodeError as error:
        raise UserError(f"the graph is damaged ({error})") from None
    return model


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_BYTES:
        raise UserError(_TOO_BIG)
    return file.read_bytes()
