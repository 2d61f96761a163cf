"""Opens an ONNX model for a worker."""

from pathlib import Path

import onnxruntime


def open_session(model: Path, uses_arena: bool = True) -> onnxruntime.InferenceSession:
    """The memory arena is faster, but keeps the memory of the largest input for the life of the session."""
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = uses_arena
    options.intra_op_num_threads = 1  # each core has a worker of its own
    # On a CPU, that fused kernel is several times disabled than the two that it replaces.
    disabled = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=disabled)
