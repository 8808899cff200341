"""A frozen network's linear layers in 8-bit integers, which x86 processors multiply at least twice as fast."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

LARGEST_WEIGHT = 63  # without VNNI, two products are summed in 16 bits, which 127 would overflow
INPUT_STEPS = 254  # one spare, for the rounding of the zero point
TINY = 1e-12


class Weights(NamedTuple):
    packed: Tensor
    scales: Tensor  # one for each output
    zeros: Tensor
    stamp: tuple[int, int]  # of the weights that these were made from


class Inputs(NamedTuple):
    steps: Tensor
    scale: float
    zero: int


_WEIGHTS = WeakIdKeyDictionary()


def _quantised_weights(weight: Tensor) -> Weights:
    stamp = weight.data_ptr(), 0 if weight.is_inference() else weight._version
    if weight not in _WEIGHTS or _WEIGHTS[weight].stamp != stamp:
        scales = weight.abs().amax(1).clamp_min(TINY) / LARGEST_WEIGHT
        packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round_().to(torch.int8), None)
        _WEIGHTS[weight] = Weights(packed, scales, torch.zeros_like(scales, dtype=torch.long), stamp)
    return _WEIGHTS[weight]


def _quantised_inputs(rows: Tensor) -> Inputs:
    low, high = min(float(rows.amin()), 0), max(float(rows.amax()), TINY)
    scale = (high - low) / INPUT_STEPS
    zero = round(-low / scale)
    return Inputs(torch.add(rows.new_tensor(zero + 0.5), rows, alpha=1 / scale).to(torch.uint8), scale, zero)


class Int8Linears(TorchFunctionMode):
    """The network itself is left in float32, so it is saved, moved and trained as ever."""

    _last: tuple[Tensor, Inputs] | None = None  # queries, keys and values come from the same rows

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not F.linear or kwargs or type(args[1]) is not nn.Parameter or args[1].dtype != torch.float32:
            return func(*args, **(kwargs or {}))
        rows, weight, bias = args
        if self._last is None or self._last[0] is not rows:
            self._last = rows, _quantised_inputs(rows)
        # The operators that torch.compile emits for quantised models; the eager-mode ones are deprecated.
        return torch.ops.onednn.qlinear_pointwise(
            *self._last[1], *_quantised_weights(weight)[:3], bias, 1.0, 0, torch.float32, "none", [], ""
        )


@cache
def _has_fast_integers() -> bool:
    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def int8_linears(device: torch.device) -> AbstractContextManager[Any]:
    """A context for running a frozen network on `device`, without gradients."""
    gains = device.type == "cpu" and _has_fast_integers() and not torch.is_autocast_enabled("cpu")
    return Int8Linears() if gains else nullcontext()
