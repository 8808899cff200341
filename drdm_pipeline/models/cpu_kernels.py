"""Faster matrix products for inference on AMD processors with AVX-512.

PyTorch sends linear layers and attention to MKL, which leaves AVX-512 unused on AMD and runs at under half the
speed of oneDNN, the library that it already uses for convolutions.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

FEWEST_ROWS = 64  # below this, oneDNN's set-up costs more than it saves


def _linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    # The operator that torch.compile itself emits; the public `to_mkldnn` route copies and gains nothing.
    # Given a strided weight, it falls back on a reference kernel that is a thousand times slower.
    return torch.ops.mkldnn._linear_pointwise(rows, weight.contiguous(), bias, "none", [], "")


def _attention(query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
    """All are [batch, heads, tokens, width]. One head at a time, so that its scores stay in the cache."""
    query = query * (query.shape[-1] ** -0.5 if scale is None else scale)
    heads = zip(*(tensor.flatten(0, 1) for tensor in (query, key, value.mT)), strict=True)
    return torch.stack([_linear(_linear(q, k).softmax(-1), v) for q, k, v in heads]).unflatten(0, query.shape[:2])


def _suits(rows: Tensor, other: Tensor) -> bool:
    plain = type(other) in (Tensor, torch.nn.Parameter) and not torch.is_autocast_enabled("cpu")
    return plain and rows.is_cpu and rows.ndim > 2 and rows.shape[-2] >= FEWEST_ROWS and rows.dtype == other.dtype


class OneDNNProducts(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is F.linear and not kwargs and args[0].dtype == torch.float32 and _suits(*args[:2]):
            return _linear(*args)
        if func is F.scaled_dot_product_attention and len(args) == 3 and args[0].dtype in _product_types():
            options = dict(kwargs)
            scale = options.pop("scale", None)
            is_plain = all(not isinstance(option, Tensor) and not option for option in options.values())
            if is_plain and args[0].ndim == 4 and _suits(*args[:2]):
                return _attention(args[0], args[1], args[2], scale)
        return func(*args, **kwargs)


@cache
def _product_types() -> tuple[torch.dtype, ...]:
    """The precisions in which this processor gains from oneDNN."""
    processor: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    is_held_back = "AMD" in processor.get("cpu_name", "") and processor.get("avx512_f")  # with AVX2 alone, MKL wins
    if not (torch.backends.mkldnn.is_available() and is_held_back):
        return ()
    return (torch.float32, torch.bfloat16) if processor.get("avx512_bf16") else (torch.float32,)


def fast_products(device: torch.device) -> AbstractContextManager[Any]:
    """A context for running networks on `device` without gradients."""
    gains = device.type == "cpu" and _product_types() and not torch.is_grad_enabled()
    return OneDNNProducts() if gains else nullcontext()
