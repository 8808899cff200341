"""`drdm evaluate`: score a pipeline, or a folder of any model's pictures, on pairs of photos."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..evaluation.metrics import METRIC_NAMES
from ..training.options import COUNT, number
from .common import add_model_arguments, load_pipeline, protect_inputs
from .editing import seed

if TYPE_CHECKING:
    from ..evaluation.pairs import PairSet
    from ..evaluation.systems import Model, Settings, System

HELP = "score a pipeline, or a folder of another model's outputs, on pairs of photos"
SCALE = number(float, "a finite number", lambda value: True)
SOME_PAIRS_FAILED = 3


def add_pair_arguments(parser: argparse.ArgumentParser, protocol: str = "fit-176x256") -> None:
    add = parser.add_argument_group("pairs").add_argument
    add("--pairs", type=Path, required=True, help="a pairs.csv, a folder of outfits, or DeepFashion's folder")
    add("--split", choices=("train", "test"), default="test", help="of DeepFashion (default: test)")
    add("--limit", type=COUNT, metavar="N", help="take only the first N pairs")
    add("--protocol", default=protocol, metavar="NAME", help="how pictures are resized (default: %(default)s)")
    add(
        "--names",
        default="{source}_2_{target}",
        metavar="PATTERN",
        help="of outputs, with no suffix, from {source}, {target} and {index} (default: %(default)s)",
    )


def add_json_argument(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--json", type=Path, default=default, metavar="FILE", help="the report (default: %(default)s)")


def add_scoring_arguments(parser: argparse.ArgumentParser, report: str) -> None:
    add_json_argument(parser, report)
    add = parser.add_argument
    add("--metrics", nargs="+", choices=METRIC_NAMES, default=METRIC_NAMES, help="default: all")
    add("--real", type=Path, metavar="DIR", help="the photos that FID and KID take as real (default: the targets)")
    add("--cache", type=Path, metavar="DIR", help="results kept for resuming (default: beside the report)")
    add("--save", type=Path, metavar="DIR", help="write the pictures as scored, in a folder for each system")
    add("--seed", type=seed, default=0, help="default: 0")
    add_pair_arguments(parser)
    add_model_arguments(parser)


def add_sampling_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("sampling (default: the model's)").add_argument
    add("--steps", type=COUNT)
    add("--guidance", type=SCALE, metavar="SCALE", help="w_s")
    add("--pose-guidance", type=SCALE, metavar="SCALE", help="w_p")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="score these pictures in place of a pipeline")
    add_scoring_arguments(parser, "evaluation.json")
    add_sampling_arguments(parser)


def check_report_path(path: Path) -> None:
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: a report's name must end in .json")
    for file in (path, path.with_suffix(".html")):
        if file.is_dir():
            raise InputError(f"{file}: is a folder")


def read_pairs(args: argparse.Namespace) -> "PairSet":
    from ..evaluation.pairs import PairSet

    return PairSet(args.pairs, split=args.split, limit=args.limit)


def load_model(args: argparse.Namespace, pair_set: "PairSet") -> "Model":
    from ..evaluation.processes import join_processes
    from ..evaluation.systems import Model

    state = join_processes(args.device)
    with state.local_main_process_first():
        pipe = load_pipeline(argparse.Namespace(**vars(args) | {"device": args.device or str(state.device)}))
    pipe.set_progress_bar_config(disable=True)
    return Model(pipe, pair_set.photos)


def chosen_settings(args: argparse.Namespace, model: "Model") -> "Settings":
    from ..evaluation.systems import Settings

    given = {name: vars(args)[name] for name in ("steps", "guidance", "pose_guidance", "seed")}
    return Settings.default(model.pipe, **given)


def score_and_report(args: argparse.Namespace, systems_for: Callable[["PairSet"], list["System"]]) -> int:
    check_report_path(args.json)

    from transformers.utils.logging import disable_progress_bar

    from ..evaluation.folders import output_names
    from ..evaluation.gallery import write_page
    from ..evaluation.pairs import Photos
    from ..evaluation.processes import join_processes
    from ..evaluation.protocols import protocol_named
    from ..evaluation.run import evaluate_systems
    from ..evaluation.summary import as_text, caveats, headline, tables, write_json
    from ..formats.photos import check_picture_path, write_picture
    from ..training.data.layouts import list_photos

    disable_progress_bar()
    protocol_named(args.protocol)
    pair_set, page = read_pairs(args), args.json.with_suffix(".html")
    real = Photos(list_photos(args.real, unpaired=True)) if args.real else None
    names = output_names(pair_set, args.names) if args.save else {}
    systems = systems_for(pair_set)
    saved = {(each.name, pair): args.save / each.name / f"{names[pair]}.png" for each in systems for pair in names}
    for path in saved.values():
        check_picture_path(path)
    folders = [Path(folder) for folder in (args.model, args.lora, args.real, vars(args).get("outputs")) if folder]
    # A report may lie among the outputs that it scores, and be written again.
    kept = (file for folder in folders for file in folder.rglob("*") if file.suffix not in (".json", ".html"))
    configs = (
        file for folder in folders for name in ("*config.json", "model_index.json") for file in folder.rglob(name)
    )
    protect_inputs([args.json, page, *saved.values()], [*pair_set.files(), *kept, *configs])

    cache = args.cache or args.json.with_name(f"{args.json.stem}-cache")
    options = {"protocol": args.protocol, "metrics": args.metrics, "real": real, "device": args.device}
    evaluation = evaluate_systems(pair_set, systems, cache, **options)
    join_processes(args.device).destroy_process_group()
    if evaluation is None:
        return 0
    report = evaluation.report
    write_json(report, args.json)
    write_page(evaluation, page)
    outcomes = {outcome.pair: outcome for outcome in evaluation.scored}
    for (system, pair), path in saved.items():
        if pair in outcomes:
            write_picture(evaluation.picture(outcomes[pair], system), path)
        else:
            path.unlink(missing_ok=True)  # an earlier run's picture would pass for this one's
    print(as_text(tables(report)), "", *caveats(report), f"{headline(report)}: see {args.json} and {page}", sep="\n")
    return SOME_PAIRS_FAILED if report["failures"] else 0


def run(args: argparse.Namespace) -> int:
    for option in ("model", "lora", "steps", "guidance", "pose_guidance"):
        if args.outputs and vars(args)[option] is not None:
            raise InputError(f"--outputs scores finished pictures, so it takes no --{option.replace('_', '-')}")

    def systems_for(pair_set: "PairSet") -> list["System"]:
        from ..evaluation.folders import OutputFolder
        from ..evaluation.systems import FolderSystem, PipelineSystem

        if args.outputs:
            return [FolderSystem("model", OutputFolder(args.outputs, pair_set, args.names))]
        model = load_model(args, pair_set)
        return [PipelineSystem("model", model, chosen_settings(args, model))]

    return score_and_report(args, systems_for)
