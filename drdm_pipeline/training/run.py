"""One training run, from its options to an exported pipeline."""

import json
from argparse import Namespace
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import diffusers
import torch
import transformers
from accelerate import Accelerator, InitProcessGroupKwargs

from ..errors import InputError
from ..formats.files import blaming
from ..hub_repos import open_repo
from ..pipeline import DRDMPipeline
from .annotating import Annotating
from .card import CardFacts
from .checkpoints import Progress, checkpoint_to_resume, drafting, read_progress, read_state
from .denoising import Denoising
from .describing import base_source, card_facts
from .exporting import check_output_dir, export, push
from .learner import Learner
from .loop import Loop
from .manifests import fingerprint
from .objective import Objective
from .options import config_overrides
from .recipes import Recipe
from .reporting import Reporter
from .sources import find_photos, open_data, prepared, summary
from .starting import base_model, check_networks_fit, forget_annotator, resolved_recipe, starting_pipeline

LONGEST_WAIT = timedelta(hours=6)  # for the main process, which may be annotating a whole dataset
UNRECORDED_SETTINGS = {"sharpness_weight": 0.0, "variety": 0.0}  # what a checkpoint that does not name them had


class Trained(NamedTuple):
    pipe: DRDMPipeline  # with the averaged weights, and any LoRA still attached
    facts: CardFacts


def hide_library_progress() -> None:
    for library in (datasets, diffusers, transformers):
        library.logging.disable_progress_bar()


def _accelerator(options: Namespace) -> Accelerator:
    try:
        accelerator = Accelerator(
            cpu=not torch.accelerator.is_available(),  # without it, CPU processes would each train alone
            mixed_precision=options.mixed_precision,
            log_with=None if options.report_to == "none" else options.report_to,
            project_dir=str(options.output_dir),
            kwargs_handlers=[InitProcessGroupKwargs(timeout=LONGEST_WAIT)],
        )
    except ValueError as error:
        raise InputError(str(error)) from error
    if options.report_to != "none" and not accelerator.log_with:
        raise InputError(f"--report_to {options.report_to} needs `pip install {options.report_to}`")
    if accelerator.mixed_precision == "fp16" and accelerator.device.type == "cpu":
        raise InputError("fp16 needs a GPU: use --mixed_precision bf16 or no")
    torch.backends.cudnn.benchmark = True  # every batch has the same shape
    return accelerator


def _changes(before: dict[str, Any], now: dict[str, Any]) -> str:
    return ", ".join(f"{key} was {before[key]}, not {now[key]}" for key in now if before.get(key, now[key]) != now[key])


def _starting_progress(
    checkpoint: Path | None, options: Namespace, recipe: Recipe, objective: Objective, accelerator: Accelerator
) -> Progress:
    frozen = {name: weight for name, weight in objective.named_parameters() if not weight.requires_grad}
    networks = {
        "component": options.component,
        "optimizer": recipe.optimizer,
        "config": config_overrides(options),
        "lora_rank": options.lora_rank,
        "lora_alpha": options.lora_alpha or options.lora_rank,
        "base_weights": fingerprint(frozen) if frozen else None,  # a LoRA means nothing on others
    }
    settings = asdict(recipe) | {
        "seed": options.seed,
        "gradient_accumulation_steps": options.gradient_accumulation_steps,
        "processes": accelerator.num_processes,
    }
    progress = read_progress(checkpoint) if checkpoint else Progress()
    if changes := _changes(progress.networks, networks):
        raise InputError(f"{checkpoint}: resume with the options that it was trained with: {changes}")
    if checkpoint and (changes := _changes(UNRECORDED_SETTINGS | progress.recipe, settings)):
        accelerator.print(f"settings have changed since {checkpoint}: {changes}")
    progress.networks, progress.recipe = networks, settings
    return progress


def fit(options: Namespace) -> Trained | None:
    """None on a dry run, and in all processes but the main one. All that can be is checked before the first step."""
    hide_library_progress()
    accelerator, output_dir = _accelerator(options), options.output_dir
    check_output_dir(output_dir)
    checkpoint = checkpoint_to_resume(options.resume_from_checkpoint, output_dir)
    with accelerator.main_process_first():
        photos = find_photos(options)
        pipe = starting_pipeline(options).to(accelerator.device)
    recipe = resolved_recipe(options, pipe, on_cpu=accelerator.device.type == "cpu")
    trains_annotator = options.component == "annotator"
    objective = Annotating(pipe) if trains_annotator else Denoising(pipe, recipe, with_photos=photos is not None)
    progress = _starting_progress(checkpoint, options, recipe, objective, accelerator)
    if options.config:
        check_networks_fit(objective, accelerator.device)
    if options.dry_run:
        weights = sum(weight.numel() for weight in objective.parameters() if weight.requires_grad)
        facts: dict[str, Any] = {
            "base_model": base_model(options),
            "trained_parameters": weights,
            "size": objective.size,
        }
        facts |= {"data": summary(photos), "resume_from_checkpoint": checkpoint, "device": accelerator.device}
        accelerator.print(
            json.dumps(vars(options) | progress.networks | progress.recipe | facts, indent=2, default=str)
        )
        return None

    repo_id = None
    if accelerator.is_main_process:
        with drafting(output_dir, "checkpoints"):  # fails now if it ever would
            pass
        if options.push_to_hub:
            name = options.hub_model_id or output_dir.resolve().name  # now, so that a missing login costs nothing
            repo_id = open_repo(name, public=options.hub_public, flag="--hub_public")[0].repo_id
    store = prepared(photos, options, pipe, accelerator) if photos else None
    data = open_data(store, options, objective.size, recipe, accelerator)
    base = base_model(options)
    sources = [asdict(source) for source in ([base_source(base)] if base else []) + data.sources]
    progress.data += [source for source in sources if source not in progress.data]

    if trains_annotator and not options.pretrained_model_name_or_path:
        forget_annotator(pipe)
    learner = Learner(objective, recipe, accelerator)
    if checkpoint:
        with blaming(checkpoint):
            learner.load_state(read_state(checkpoint))
    if options.resume_from_checkpoint:
        accelerator.print(f"resuming from {checkpoint}" if checkpoint else "no checkpoint yet: starting at step 0")
    reporter = Reporter(accelerator, output_dir, data.held_out) if accelerator.is_main_process else None
    Loop(options, recipe, accelerator, learner, data.stream, progress, reporter).run()

    accelerator.wait_for_everyone()
    learner.adopt_average()
    facts_of_run = card_facts(options, progress, accelerator, repo_id)
    accelerator.end_training()
    return Trained(pipe, facts_of_run) if reporter else None


def train(options: Namespace) -> None:
    if trained := fit(options):
        pipe, facts = trained
        files = export(pipe, options.output_dir, facts)
        print(f"wrote the pipeline of step {facts.steps} to {options.output_dir}")
        if facts.repo_id:
            push(facts.repo_id, options.output_dir, files)
            print(f"pushed it to {facts.repo_id}")
