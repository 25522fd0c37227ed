"""What runs a graph: onnxruntime, or onnx's own evaluator on a Python that has no onnxruntime."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, cast

from numpy.typing import NDArray

Run = Callable[[list[str], dict[str, NDArray[Any]]], Sequence[Any]]
"""From the names of the wanted outputs, and the inputs by name, to those outputs."""


def runner(model: bytes) -> Run:
    if not find_spec("onnxruntime"):
        from onnx.reference import ReferenceEvaluator

        return cast(Run, ReferenceEvaluator(model).run)
    import onnxruntime

    # Some Windows builds ignore the environment variable that `import corrigo` sets.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return cast(Run, onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).run)
