"""The pipeline and the recipe that a run starts from."""

from argparse import Namespace
from dataclasses import fields, replace

import torch

from ..errors import InputError
from ..lora import lora_config
from ..models.annotator import Annotator
from ..models.paper_unet import PaperUNet
from ..pipeline import DRDMPipeline
from ..rendering import PeopleRenderer
from ..rendering.dice import Dice
from .data.rendered import as_batch
from .objective import Objective
from .options import BUNDLED_NAME, config_overrides
from .recipes import Recipe, recipe_for
from .seeds import seed_of

DEFAULT_PRESET = "small"


def base_model(options: Namespace) -> str | None:
    """The trained pipeline to start from, if any. A LoRA or an annotator is of no use on an untrained one."""
    needs_one = options.lora_rank or options.component == "annotator"
    default = BUNDLED_NAME if needs_one and options.preset in (None, DEFAULT_PRESET) else None
    return options.pretrained_model_name_or_path or default


def trained_pipeline(name: str) -> DRDMPipeline:
    return DRDMPipeline.from_pretrained(None if name == BUNDLED_NAME else name)


def starting_pipeline(options: Namespace) -> DRDMPipeline:
    """The same in every process, and at every resume."""
    torch.manual_seed(seed_of(options.seed, "weights"))
    base, overrides = base_model(options), config_overrides(options)
    if base and overrides:
        raise InputError("ablations and --config change the networks, so they cannot start from trained weights")
    if base:
        pipe = trained_pipeline(base)
    else:
        try:
            pipe = DRDMPipeline.from_preset(options.preset or DEFAULT_PRESET, **overrides)
        except (TypeError, ValueError, NotImplementedError) as error:
            raise InputError(f"--config: {error}") from error
    if options.lora_rank:
        for network in (pipe.bsdb, pipe.pose_encoder, pipe.unet):
            network.requires_grad_(False)
        pipe.unet.add_adapter(lora_config(pipe.unet, options.lora_rank, options.lora_alpha))
    if options.gradient_checkpointing:
        pipe.unet.enable_gradient_checkpointing()
    return pipe


@torch.no_grad()
def check_networks_fit(objective: Objective, device: torch.device) -> None:
    """Each component takes any config, so only running them shows that `--config` set widths that disagree."""
    batch = as_batch(PeopleRenderer(device, objective.size).pairs(1, seed=0))
    try:
        objective.to(device)(objective.example(batch, Dice.seeded(1, 0, device)))
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"--config: these networks and sizes do not fit together: {error}") from error


def forget_annotator(pipe: DRDMPipeline) -> None:
    fresh = Annotator.from_config(pipe.annotator.config)
    pipe.annotator.load_state_dict(dict(fresh.named_parameters()), strict=False)  # the bag finder stays


def resolved_recipe(options: Namespace, pipe: DRDMPipeline, *, on_cpu: bool) -> Recipe:
    preset = options.preset or ("paper" if isinstance(pipe.unet, PaperUNet) else DEFAULT_PRESET)
    if options.component == "annotator" and preset == "paper":
        preset = DEFAULT_PRESET  # the paper has no annotator
    recipe = recipe_for(preset, lora=bool(options.lora_rank), on_cpu=on_cpu)
    if options.max_minutes:
        recipe = replace(recipe, max_train_steps=None)
    given = {field.name: getattr(options, field.name, None) for field in fields(Recipe)}
    return replace(recipe, **{name: value for name, value in given.items() if value is not None})
