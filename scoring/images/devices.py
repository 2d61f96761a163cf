"""Selects the device and dtype of the vision encoder."""

import torch

from scoring.images.result import Device, DeviceError


def choose_device(requested: Device) -> torch.device:
    availability = {
        Device.CUDA: torch.cuda.is_available(),
        Device.MPS: torch.backends.mps.is_available(),
        Device.CPU: True,
    }
    if requested is Device.AUTO:
        requested = next(device for device, is_available in availability.items() if is_available)
    if not availability[requested]:
        raise DeviceError("torch finds no such device")
    return torch.device(requested)


def choose_dtype(device: torch.device) -> torch.dtype:
    if device.type != "cpu":
        return torch.float16
    # Without native instructions, bfloat16 is emulated and several times slower than float32.
    capabilities = torch.cpu.get_capabilities()
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


def is_out_of_memory(error: RuntimeError) -> bool:
    """Match on the message, because only CUDA raises a dedicated exception type."""
    return any(message in str(error) for message in ("out of memory", "can't allocate memory"))
