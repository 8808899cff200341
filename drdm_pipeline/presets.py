"""The three sizes of one architecture."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from diffusers import DPMSolverMultistepScheduler

from .errors import InputError
from .models.bsdb import BSDB
from .models.paper_unet import PaperUNet
from .models.pose_encoder import PaperPoseEncoder, PoseEncoder
from .models.unet import PatchUNet

Config = Mapping[str, Any]


@dataclass(frozen=True)
class Preset:
    """Configs that differ from their class's defaults, which are the `small` preset's."""

    scheduler: Config
    call_defaults: Config
    bsdb: Config = field(default_factory=dict)
    pose_encoder: Config = field(default_factory=dict)
    unet: Config = field(default_factory=dict)
    pose_encoder_class: type = PoseEncoder
    unet_class: type = PatchUNet
    annotator: Config | None = None  # None keeps the bundled annotator and its backbone
    image_encoder: Config | None = None

    def untrained(self, overrides: Mapping[str, Config]) -> dict[str, Any]:
        """The components that a training run starts from; `overrides` changes their configs, by component."""
        classes = {
            "bsdb": BSDB,
            "pose_encoder": self.pose_encoder_class,
            "unet": self.unet_class,
            "scheduler": DPMSolverMultistepScheduler,
        }
        if unknown := overrides.keys() - classes.keys():
            raise InputError(f"cannot configure {', '.join(sorted(unknown))}: choose from {', '.join(classes)}")
        return {name: kind(**{**getattr(self, name), **overrides.get(name, {})}) for name, kind in classes.items()}


_CLEAN_IMAGE_SCHEDULER = {
    "beta_schedule": "squaredcos_cap_v2",
    "prediction_type": "sample",
    "timestep_spacing": "trailing",
    "solver_order": 1,  # deterministic DDIM, at any number of steps
}
_UNGUIDED = {"default_steps": 2, "default_guidance_scale": 1.0, "default_pose_guidance_scale": 1.0}

PRESETS = {
    "small": Preset(scheduler=_CLEAN_IMAGE_SCHEDULER, call_defaults=_UNGUIDED),
    "tiny": Preset(
        scheduler=_CLEAN_IMAGE_SCHEDULER,
        call_defaults=_UNGUIDED,
        bsdb={"token_width": 16, "crop_size": 16, "aligner_widths": (32, 32, 32), "aligner_depth": 1},
        pose_encoder={"widths": (8, 8, 8), "out_widths": (32, 32, 32)},
        unet={
            "sample_size": (64, 48),
            "widths": (32, 32, 32),
            "down_blocks": (1, 1, 1),
            "up_blocks": (1, 1),
            "token_width": 16,
            "time_width": 32,
        },
        annotator={
            "sample_size": (64, 48),
            "backbone": None,
            "backbone_width": 16,
            "backbone_layers": (1, 2),
            "coarse_width": 32,
            "fine_width": 16,
            "colour_width": 16,
            "presence_offset": 3.0,
            "person_threshold": None,
        },
        image_encoder={"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 1, "image_size": 112},
    ),
    "paper": Preset(
        scheduler={"beta_start": 1e-4, "beta_end": 0.02, "beta_schedule": "linear", "prediction_type": "epsilon"},
        call_defaults={"default_steps": 10, "default_guidance_scale": 3.0, "default_pose_guidance_scale": 2.5},
        bsdb={"group_widths": (64, 32, 16, 16), "use_aligner": False},
        pose_encoder_class=PaperPoseEncoder,
        unet_class=PaperUNet,
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    return PRESETS[name]
