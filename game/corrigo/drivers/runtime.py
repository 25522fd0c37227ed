"""What runs a graph: onnxruntime, or onnx's own evaluator on a Python that has no onnxruntime."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, cast

import onnx
from numpy.typing import NDArray

from corrigo.errors import UserError

Evaluate = Callable[[list[str], dict[str, NDArray[Any]]], Sequence[Any]]
"""From the names of the wanted outputs, and the inputs by name, to those outputs."""

_OUT_OF_MEMORY = re.compile(r"bad_alloc|bad allocation|Failed to allocate", re.IGNORECASE)
_TOO_NEW = re.compile(r"IR version|official support for domain|opset", re.IGNORECASE)


def evaluator(model: onnx.ModelProto) -> Evaluate:
    if not find_spec("onnxruntime"):
        from onnx.reference import ReferenceEvaluator

        with explained("be loaded", model):
            return cast(Evaluate, ReferenceEvaluator(model).run)
    try:
        import onnxruntime
    except ImportError as error:
        raise UserError(
            f"onnxruntime, which runs every policy, cannot be loaded on this computer ({error}). "
            "On Windows it needs Microsoft's Visual C++ Redistributable"
        ) from None
    # Some Windows builds ignore the environment variable that `import corrigo` sets.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    with explained("be loaded", model):
        data = model.SerializeToString()
        session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
    return cast(Evaluate, session.run)


@contextmanager
def explained(doing: str, model: onnx.ModelProto | None = None) -> Iterator[None]:
    """Turn the runtime's errors, which share no base class, into one that names the cause."""
    try:
        yield
    except Exception as error:
        raise runtime_error(error, doing, model) from None


def runtime_error(error: Exception, doing: str, model: onnx.ModelProto | None = None) -> UserError:
    said = " ".join(str(error).split())
    if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(said):
        return UserError("the model needs more memory than there is")
    if model and model.opset_import and _TOO_NEW.search(said):
        return UserError(
            f"the model has opset {model.opset_import[0].version} and IR version "
            f"{model.ir_version}, which this onnxruntime does not read. Export it with "
            "opset_version=20, or upgrade onnxruntime"
        )
    return UserError(f"the model cannot {doing} ({said[:300]})")
