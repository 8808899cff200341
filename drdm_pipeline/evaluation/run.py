"""One evaluation, from pairs and systems to a report."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object
from PIL import Image

from .. import __version__
from ..errors import InputError
from .cache import Cache
from .fingerprints import library_versions
from .intervals import Estimate, bootstrap, point_estimate
from .metrics import METRIC_NAMES, load_metric
from .metrics.base import ImageMetric, SetMetric
from .metrics.weights import NoWeightsError
from .pairs import PairSet, Photos
from .processes import join_processes, shared_map
from .protocols import Protocol, protocol_named
from .scoring import Outcome, Scorer
from .systems import System, floors

FORMAT_VERSION = 1


@dataclass
class Evaluation:
    """`report` is plain data, as the JSON file holds it."""

    report: dict[str, Any]
    scored: list[Outcome]
    pair_set: PairSet
    protocol: Protocol
    store: Cache

    def picture(self, outcome: Outcome, system: str) -> Image.Image:
        """As it was scored."""
        return self.store.required(self.store.picture(outcome.keys[system]))


def _load_metrics(
    names: Sequence[str], protocol: Protocol, device: str, state: PartialState
) -> tuple[list[ImageMetric], dict[str, str]]:
    """Those that every process has the weights for, and why it lacks the others."""
    metrics, missing = [], []
    with state.local_main_process_first():
        for name in dict.fromkeys(names):
            try:
                metrics.append(load_metric(name, protocol.name, device))
            except NoWeightsError as error:
                missing.append((name, str(error)))
    not_computed = dict(gather_object(missing))
    if not (metrics := [metric for metric in metrics if metric.name not in not_computed]):
        raise InputError(f"no metric can be computed: {'; '.join(dict.fromkeys(not_computed.values()))}")
    return metrics, not_computed


def _estimates(
    scored: list[Outcome], outfits: dict[str, str], system: str, baseline: str | None
) -> dict[str, Estimate]:
    """Of each score, or of its gain on `baseline`. Which pairs have a score depends only on their targets."""
    estimates = {}
    for name in dict.fromkeys(name for outcome in scored for name in outcome.scores[system]):
        having = [outcome for outcome in scored if name in outcome.scores[system]]
        values = [each.scores[system][name] - (each.scores[baseline][name] if baseline else 0) for each in having]
        estimates[name] = bootstrap(values, [outfits[each.pair.source] for each in having])
    return estimates


def evaluate_systems(
    pair_set: PairSet,
    systems: Sequence[System],
    cache_folder: Path,
    *,
    protocol: str | None = None,
    metrics: Sequence[str] = METRIC_NAMES,
    real: Photos | None = None,
    device: str | None = None,
) -> Evaluation | None:
    """Score `systems` and the two floors. All processes call this; the main one gets the result.

    A pair that fails for one system counts for none, so that all means are over the same pairs.

    Args:
        real: the photos that FID and KID take as real; by default, the targets.
    """
    state, rules, store = join_processes(device), protocol_named(protocol), Cache(cache_folder)
    loaded, not_computed = _load_metrics(metrics, rules, device or str(state.device), state)
    scorer = Scorer(pair_set.photos, rules, loaded, store)
    systems = [*systems, *floors(pair_set.photos, rules)]
    by_outfit = sorted(pair_set.pairs, key=lambda pair: pair_set.outfits[pair.source])
    done = {
        each.pair: each for each in shared_map(lambda pair: scorer.outcome(pair, systems), by_outfit, "pair", state)
    }
    outcomes = [done[pair] for pair in pair_set.pairs]
    scored = [outcome for outcome in outcomes if not outcome.failure]
    if not scored:
        raise InputError(f"no pair could be scored; the first failed in {outcomes[0].failure}")
    real_keys = []
    if scorer.set_metrics:
        names = list(real or dict.fromkeys(outcome.pair.target for outcome in scored))
        real_keys = shared_map(lambda name: scorer.real_key(real or pair_set.photos, name), names, "photo", state)
    if not state.is_main_process:
        return None

    summaries: dict[str, Any] = {
        system.name: {
            "settings": system.settings(),
            "scores": _estimates(scored, pair_set.outfits, system.name, None),
            "baseline": system.baseline,
            "differences": _estimates(scored, pair_set.outfits, system.name, system.baseline)
            if system.baseline
            else {},
        }
        for system in systems
    }
    for metric in scorer.set_metrics:
        if min(len(scored), len(real_keys)) < SetMetric.FEWEST:
            not_computed[metric.name] = f"needs at least {SetMetric.FEWEST} pictures and as many real photos"
            continue
        real_features = scorer.features(metric, real_keys)
        for name, summary in summaries.items():
            features = scorer.features(metric, [outcome.keys[name] for outcome in scored])
            summary["scores"][metric.name] = point_estimate(metric.distance(features, real_features), len(scored))

    report = {
        "format_version": FORMAT_VERSION,
        "versions": {"drdm": __version__, **library_versions()},
        "protocol": {"name": rules.name, **asdict(rules)},
        "pairs": {
            "path": str(pair_set.path),
            "listed": len(outcomes),
            "scored": len(scored),
            "outfits": len({pair_set.outfits[outcome.pair.source] for outcome in scored}),
            "real_photos": len(real_keys) or None,
        },
        "metrics": {
            metric.name: {"higher_is_better": metric.higher_is_better, "weights": metric.fingerprint}
            for metric in loaded
            if metric.name not in not_computed
        },
        "not_computed": not_computed,
        "failures": [_named(outcome) | {"reason": outcome.failure} for outcome in outcomes if outcome.failure],
        "unmeasured": [
            _named(outcome) | {"metric": metric.name, "reason": "the annotator finds nobody in the target"}
            for outcome in scored
            for metric in loaded
            if metric not in scorer.set_metrics and metric.name not in outcome.scores[systems[0].name]
        ],
        "systems": summaries,
        "per_pair": [_named(outcome) | {"scores": outcome.scores} for outcome in scored],
    }
    return Evaluation(report, scored, pair_set, rules, store)


def _named(outcome: Outcome) -> dict[str, Any]:
    return {"source": outcome.pair.source, "target": outcome.pair.target}
