"""`drdm study`: the paper's studies, one command each."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..training.options import COUNT, POSITIVE, config_setting, number
from ..training.recipes import RECIPES
from . import evaluate
from .common import protect_inputs

if TYPE_CHECKING:
    from ..evaluation.pairs import PairSet
    from ..evaluation.systems import System

HELP = "run one of the paper's studies: ablations, a guidance sweep, people's votes, or its claims"
PORT = number(int, "a port from 0 to 65535", lambda value: 0 <= value <= 65535)


def _named_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if not (name and folder):
        raise argparse.ArgumentTypeError(f"expected NAME=DIR, not {text!r}")
    return name, Path(folder)


def _config(text: str) -> str:
    config_setting(text)
    return text


def _add_training_arguments(parser: argparse.ArgumentParser, report: str) -> None:
    evaluate.add_json_argument(parser, report)
    add = parser.add_argument
    add("--models", type=Path, default="study-models", metavar="DIR", help="kept for reuse (default: %(default)s)")
    add("--preset", choices=RECIPES, default="small", help="default: small")
    add("--steps", type=COUNT, required=True, help="of training, for each variant and seed")
    add("--batch-size", type=COUNT, default=8, help="default: 8")
    add("--seeds", type=COUNT, default=3, help="how often each variant is trained (default: 3)")
    add("--learning-rate", type=POSITIVE, help="default: the preset's")
    add("--config", type=_config, action="append", default=[], metavar="COMPONENT.KEY=JSON", help="change the preset")
    add("--one-step", action="store_true", help="train and draw from pure noise only, which suits short runs")
    add("--people", type=COUNT, default=256, help="held-out rendered people to score on (default: 256)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    studies = parser.add_subparsers(dest="study", required=True, metavar="STUDY")

    def study(name: str, meaning: str) -> argparse.ArgumentParser:
        return studies.add_parser(name, help=meaning, description=meaning)

    ablations = study("ablations", "leave one thing out of a trained pipeline at a time")
    evaluate.add_scoring_arguments(ablations, "ablations.json")
    evaluate.add_sampling_arguments(ablations)

    sweep = study("sweep", "score a grid of pose guidance by appearance guidance by steps")
    evaluate.add_scoring_arguments(sweep, "sweep.json")
    sweep.add_argument("--steps", type=COUNT, nargs="+", help="default: the model's")
    for flag, symbol, grid in (("--pose-guidance", "w_p", [1.0, 1.5, 2.5]), ("--guidance", "w_s", [1.0, 1.5, 3.0])):
        meaning = f"{symbol} (default: {' '.join(map(str, grid))})"
        sweep.add_argument(flag, type=evaluate.SCALE, nargs="+", default=grid, metavar="SCALE", help=meaning)

    _add_training_arguments(study("trained", "train every ablation alike, and score them on renders"), "trained.json")
    _add_training_arguments(study("claims", "train only the variants that test the paper's two claims"), "claims.json")

    vote = study("vote", "serve a blind side-by-side page on this machine, and record people's votes")
    vote.add_argument("outputs", type=_named_folder, nargs="+", metavar="NAME=DIR", help="two or more models' pictures")
    vote.add_argument(
        "--votes", type=Path, default="votes.jsonl", metavar="FILE", help="added to (default: votes.jsonl)"
    )
    vote.add_argument("--port", type=PORT, default=0, help="default: a free one")
    evaluate.add_pair_arguments(vote, protocol="fit-352x512")

    tally = study("tally", "count the recorded votes")
    tally.add_argument("votes", type=Path, metavar="FILE")
    tally.add_argument("--json", type=Path, metavar="FILE", help="also write the tally there")


def _ablations(args: argparse.Namespace) -> int:
    def systems_for(pair_set: "PairSet") -> list["System"]:
        from ..evaluation.studies.ablations import ablation_systems

        model = evaluate.load_model(args, pair_set)
        return ablation_systems(model, evaluate.chosen_settings(args, model))

    return evaluate.score_and_report(args, systems_for)


def _sweep(args: argparse.Namespace) -> int:
    def systems_for(pair_set: "PairSet") -> list["System"]:
        from ..evaluation.studies.sweep import sweep_systems
        from ..evaluation.systems import Settings

        model = evaluate.load_model(args, pair_set)
        own = Settings.default(model.pipe, seed=args.seed)
        return sweep_systems(model, own, args.steps or [own.steps], args.pose_guidance, args.guidance)

    return evaluate.score_and_report(args, systems_for)


def _trained(args: argparse.Namespace) -> int:
    evaluate.check_report_path(args.json)

    import diffusers.utils.logging
    import transformers.utils.logging

    from ..evaluation.studies.trained import CLAIM_VARIANTS, trained_study, trained_tables
    from ..evaluation.studies.variants import VARIANTS, Budget
    from ..evaluation.summary import as_text, write_json

    diffusers.utils.logging.disable_progress_bar()
    transformers.utils.logging.disable_progress_bar()
    protect_inputs([args.json], args.models.glob("*/**/*.json"))
    budget = Budget(
        args.preset, args.steps, args.batch_size, args.seeds, args.learning_rate, args.config, args.one_step
    )
    report = trained_study(
        CLAIM_VARIANTS if args.study == "claims" else list(VARIANTS), budget, args.people, args.models
    )
    print(as_text(trained_tables(report)))
    write_json(report, args.json)
    return 0


def _vote(args: argparse.Namespace) -> int:
    from ..evaluation.folders import OutputFolder
    from ..evaluation.protocols import protocol_named
    from ..evaluation.studies.ballots import Poll
    from ..evaluation.studies.poll_server import PollServer

    if len(dict(args.outputs)) < len(args.outputs):
        raise InputError("two models have the same name")
    protocol, pair_set = protocol_named(args.protocol), evaluate.read_pairs(args)
    models = {name: OutputFolder(folder, pair_set, args.names) for name, folder in args.outputs}
    with PollServer(Poll(pair_set, models, protocol, args.votes), args.port) as server, suppress(KeyboardInterrupt):
        print(f"Open {server.url} once for each person. Ctrl-C stops, and counts the votes.", flush=True)
        server.serve_forever()
    return _tally(argparse.Namespace(votes=args.votes, json=None))


def _tally(args: argparse.Namespace) -> int:
    from ..evaluation.studies.votes import read_votes, tally, tally_table
    from ..evaluation.summary import as_text, write_json

    results = tally(read_votes(args.votes))
    if args.json:
        evaluate.check_report_path(args.json)
        protect_inputs([args.json], [args.votes])
        write_json({"matches": results}, args.json)
    print(
        as_text({"Votes; the share leaves out ties": tally_table(results)}) if results else "No votes have been cast."
    )
    return 0


def run(args: argparse.Namespace) -> int:
    studies = {
        "ablations": _ablations,
        "sweep": _sweep,
        "trained": _trained,
        "claims": _trained,
        "vote": _vote,
        "tally": _tally,
    }
    return studies[args.study](args)
