"""Muon for hidden weights and AdamW for the rest, as one optimiser.

torch's own Muon takes only 2D weights, one at a time. These networks are mostly convolutions, and
a grouped one is several matrices that must not mix.
"""

from collections import defaultdict
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from ..people.joints import NUM_JOINTS

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
NEWTON_SCHULZ_STEPS, NEWTON_SCHULZ_COEFFICIENTS = 5, (3.4445, -4.775, 2.0315)
ADAM_UPDATE_SIZE = 0.2  # updates are scaled to AdamW's usual root mean square, so that one learning rate serves both
ADAM_BETAS = (0.9, 0.98)
# Narrower layers read raw inputs or give the outputs, where whitening does harm.
FEWEST_INPUTS, FEWEST_OUTPUTS = 16, NUM_JOINTS + 1


@cache
def _working_type(device: torch.device) -> torch.dtype:
    """bfloat16 is precise enough. It is several times faster where the hardware has it, and far slower elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        processor: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # older torch cannot tell
        native = device.type == "cpu" and processor.get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def orthogonalised(matrices: Tensor) -> Tensor:
    """[count, rows, columns], with every singular value brought near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices).to(_working_type(matrices.device))
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), x, beta=linear)
    return (x.mT if tall else x).float()


class Muon(torch.optim.AdamW):
    def __init__(self, network: nn.Module, lr: float) -> None:
        by_shape: dict[tuple[int, int], list[Tensor]] = defaultdict(list)
        for layer in network.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.weight.requires_grad:
                outputs, inputs = len(layer.weight) // getattr(layer, "groups", 1), layer.weight[0].numel()
                if outputs >= FEWEST_OUTPUTS and inputs >= FEWEST_INPUTS:
                    by_shape[outputs, inputs].append(layer.weight)
        hidden = {weight for weights in by_shape.values() for weight in weights}
        rest = [weight for weight in network.parameters() if weight.requires_grad and weight not in hidden]
        groups: list[dict[str, Any]] = [{"params": weights, "matrix": shape} for shape, weights in by_shape.items()]
        super().__init__([{"params": rest}, *groups], lr, ADAM_BETAS, weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            if "matrix" in group:
                self._step_matrices(group["params"], group["matrix"], group["lr"])
        return super().step(closure)

    def _step_matrices(self, weights: list[Any], shape: tuple[int, int], lr: float) -> None:
        for weight in weights:
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
        gradients, momenta = [weight.grad for weight in weights], [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, MOMENTUM)  # Nesterov's look ahead
        updates = orthogonalised(torch.cat([gradient.reshape(-1, *shape) for gradient in gradients])).flatten()
        pieces = updates.split([weight.numel() for weight in weights])
        torch._foreach_mul_(weights, 1 - lr * WEIGHT_DECAY)
        torch._foreach_add_(
            weights,
            [piece.view(weight.shape) for piece, weight in zip(pieces, weights, strict=True)],
            alpha=-lr * ADAM_UPDATE_SIZE * max(shape) ** 0.5,
        )
        for weight in weights:
            weight.grad = None  # which makes AdamW pass over it
