"""Ablations of trained weights: an input or a step of compositing is left out while drawing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch

from ...conditioning.shot import Shot
from ...people.parts import NUM_PARTS
from ...pipeline import DRDMPipeline
from ...staging import Stage, Subject
from ..systems import Model, PipelineSystem, Settings, System

FULL, NETWORKS_ONLY = "full", "networks_only"


def _without_detail(shot: Shot) -> Shot:
    """The photo's own pixels are carried over only where the source is thought to show them."""
    assert shot.plan is not None
    hidden = np.array([1, 1, 0], np.float32)[:, None, None]
    traces = [trace._replace(motion=trace.motion * hidden) for trace in shot.plan.traces]
    return shot._replace(plan=shot.plan._replace(traces=traces, cutouts=None))


def _uncomposed(shot: Shot) -> Shot:
    """With no plan, the networks' whole picture goes into the frame as it is."""
    return shot._replace(plan=None)


def _dropping(*, pose: bool = False, warp: bool = False) -> Callable[[Shot], Shot]:
    """Uncomposed, or compositing would put back what the networks were denied."""

    def change(shot: Shot) -> Shot:
        keep = torch.ones_like(shot.conditioning.exact)
        return _uncomposed(shot)._replace(conditioning=shot.conditioning.dropped(keep * (not pose), keep * (not warp)))

    return change


class Ablation(NamedTuple):
    change: Callable[[Shot], Shot]
    baseline: str
    needs_aligner: bool = True
    blank_parts: bool = False


ABLATIONS = {
    "no_photo_detail": Ablation(_without_detail, FULL),
    NETWORKS_ONLY: Ablation(_uncomposed, FULL),
    "no_warp": Ablation(_dropping(warp=True), NETWORKS_ONLY),
    "no_pose_features": Ablation(_dropping(pose=True), NETWORKS_ONLY, needs_aligner=False),
    "no_part_features": Ablation(_uncomposed, NETWORKS_ONLY, needs_aligner=False, blank_parts=True),
}


class _Wrapper:
    def __init__(self, inner: Stage | Subject, ablation: Ablation) -> None:
        self._inner: Any = inner
        self._ablation = ablation

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


class _AblatedSubject(_Wrapper):
    def shot(self, *args: Any, **options: Any) -> Shot:
        shot = self._inner.shot(*args, **options)
        if self._ablation.blank_parts:
            image = shot.outfit.sources[0].view.image
            shot = shot._replace(parts=self._inner.bsdb(image.new_zeros(1, NUM_PARTS, 4, *image.shape[2:])))
        return self._ablation.change(shot)


class _AblatedStage(_Wrapper):
    def subject(self, *args: Any, **options: Any) -> _AblatedSubject:
        return _AblatedSubject(self._inner.subject(*args, **options), self._ablation)


class _AblatedPipeline(DRDMPipeline):
    ablation: Ablation

    def _stage(self, *args: Any, **options: Any) -> Any:
        return _AblatedStage(super()._stage(*args, **options), self.ablation)


@dataclass
class AblatedSystem(PipelineSystem):
    @cached_property
    def pipe(self) -> DRDMPipeline:
        # Retouching would put the photo's pixels back, and keep limbs from the networks.
        pipe = _AblatedPipeline(**self.model.pipe.components, retouch=False)
        pipe.ablation = ABLATIONS[self.name]
        pipe.set_progress_bar_config(disable=True)
        return pipe

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"ablation": self.name}


def ablation_systems(model: Model, settings: Settings) -> list[System]:
    """The whole model, then each ablation that it has something to lose by."""
    aligns = model.pipe.bsdb.config.use_aligner
    return [
        PipelineSystem(FULL, model, settings),
        *(
            AblatedSystem(name, model, settings, baseline=ablation.baseline if aligns else FULL)
            for name, ablation in ABLATIONS.items()
            if aligns or not ablation.needs_aligner
        ),
    ]
