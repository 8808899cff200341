"""Trained ablations, and the paper's two claims, on held-out rendered people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator

from ...errors import InputError
from ...people.parts import Part
from ...training.augment import unit_range
from ...training.denoising import Denoising
from ...training.recipes import recipe_for
from ..intervals import Estimate, over_seeds
from ..run import FORMAT_VERSION
from ..summary import Report, Table, shown, table_of
from ..systems import BLANK_BACKDROP, COPY_SOURCE
from .regions import held_out_people, region_errors, with_corrupted_parsing, with_other_sources
from .variants import BASELINE, Budget, load_variant, train_missing

CLEAN, CORRUPTED, OTHER_SOURCE = "clean", "corrupted_parsing", "other_source"
ADDED = "added_by_corruption"  # apart from any lead that a variant has on a clean parsing
# Each says that this variant errs more than the baseline, in this condition and region.
CLAIMS = {
    "part encoders help where the source is occluded": ("shared_encoder", CLEAN, "occluded"),
    "part encoders help at limb ends": ("shared_encoder", CLEAN, "limb_ends"),
    "self-attention helps when the parsing is corrupted": ("no_self_attention", CORRUPTED, "person"),
    "self-attention lessens what corruption adds": ("no_self_attention", ADDED, "person"),
}
CLAIM_VARIANTS = list(dict.fromkeys([BASELINE, *(variant for variant, _, _ in CLAIMS.values())]))

Errors = dict[tuple[str, str], np.ndarray]  # by variant and condition, [seeds, people], for one region


@torch.no_grad()
def _measure(
    variants: Sequence[str], budget: Budget, people: int, models: Path, device: torch.device
) -> tuple[dict[str, Errors], float]:
    """Errors by region, and the share of the sources' body pixels that the corruption mislabels."""
    recipe, seeds = recipe_for(budget.preset), range(budget.seeds)
    drawers = {
        (variant, seed): Denoising(load_variant(variant, seed, budget, models).to(device), recipe, with_photos=False)
        for variant in variants
        for seed in seeds
    }
    found: dict[tuple[str, str, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    mislabelled = np.zeros(2)
    for number, batch in enumerate(held_out_people(people, drawers[BASELINE, 0].size, device)):
        given = {
            CLEAN: batch,
            CORRUPTED: with_corrupted_parsing(batch, number),
            OTHER_SOURCE: with_other_sources(batch),
        }
        pictures = {
            (variant, condition, seed): drawer.sheet(inputs, torch.Generator().manual_seed(number))[-2]
            for (variant, seed), drawer in drawers.items()
            for condition, inputs in given.items()
        }
        source = unit_range(batch.image[:, 0])
        for floor, picture in ((COPY_SOURCE, source), (BLANK_BACKDROP, source[..., :1, :1].expand_as(source))):
            pictures |= {(floor, CLEAN, seed): picture for seed in seeds}
        for (variant, condition, seed), picture in pictures.items():
            if not picture.isfinite().all():
                raise InputError(f"{variant} with seed {seed} draws pictures that are not finite")
            for region, values in region_errors(picture, batch).items():
                found[region, variant, condition][seed] += values[~values.isnan()].tolist()
        body = batch.parsing[:, 0] != Part.BACKGROUND
        mislabelled += int((given[CORRUPTED].parsing != batch.parsing)[:, 0][body].sum()), int(body.sum())

    errors: dict[str, Errors] = defaultdict(dict)
    for (region, variant, condition), by_seed in found.items():
        errors[region][variant, condition] = np.array(list(by_seed.values()))
        if not by_seed[0]:
            raise InputError(f"none of {people} people has the region {region}: raise --people")
    return errors, float(mislabelled[0] / mislabelled[1])


def verdict(advantage: Estimate) -> str:
    if advantage["low"] is None or advantage["high"] is None:
        return "untested: it takes two seeds or more"
    return (
        "supported" if advantage["low"] > 0 else "contradicted" if advantage["high"] < 0 else "no detectable difference"
    )


def trained_study(variants: Sequence[str], budget: Budget, people: int, models: Path) -> dict[str, Any]:
    """Train whichever `variants` are not yet in `models`, and score them all. `variants` include the claims'."""
    accelerator = Accelerator(cpu=not torch.accelerator.is_available())
    if accelerator.num_processes > 1:
        raise InputError("a trained study runs in one process")
    for seed in range(budget.seeds):
        train_missing(variants, seed, budget, models, accelerator)
    errors, mislabelled = _measure(variants, budget, people, models, accelerator.device)
    for each in errors.values():
        each |= {(variant, ADDED): each[variant, CORRUPTED] - each[variant, CLEAN] for variant in variants}

    def by_region(row: tuple[str, str], less: tuple[str, str] | None = None) -> dict[str, Estimate]:
        return {region: over_seeds(each[row] - (each[less] if less else 0)) for region, each in errors.items()}

    claims = {}
    for claim, (variant, condition, region) in CLAIMS.items():
        advantage = by_region((variant, condition), (BASELINE, condition))[region]
        claims[claim] = {"advantage": advantage, "verdict": verdict(advantage)}
    others = [variant for variant in variants if variant != BASELINE]
    return {
        "format_version": FORMAT_VERSION,
        "budget": asdict(budget),
        "people": people,
        "mislabelled_by_corruption": mislabelled,
        "errors": {variant: by_region((variant, CLEAN)) for variant in (*variants, COPY_SOURCE, BLANK_BACKDROP)},
        "against_baseline": {variant: by_region((variant, CLEAN), (BASELINE, CLEAN)) for variant in others},
        **{
            condition: {variant: by_region((variant, condition), (variant, CLEAN)) for variant in variants}
            for condition in (CORRUPTED, OTHER_SOURCE)
        },
        "claims": claims,
    }


def trained_tables(report: Report) -> dict[str, Table]:
    titles = {
        "errors": "Mean absolute error in levels of 255, with 95% intervals over seeds and people",
        "against_baseline": f"Less that of {BASELINE}",
        CORRUPTED: f"Added by mislabelling {report['mislabelled_by_corruption']:.0%} of the source's body",
        OTHER_SOURCE: "Added by another person's photo as the source",
    }
    columns = list(report["errors"][BASELINE])
    found = {title: table_of(report[key], columns, signed=key != "errors") for key, title in titles.items()}
    claims = [
        [claim, shown(each["advantage"], signed=True), each["verdict"]] for claim, each in report["claims"].items()
    ]
    return found | {"The paper's claims": [["", "error saved", "verdict"], *claims]}
