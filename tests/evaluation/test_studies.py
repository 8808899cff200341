import pytest
import torch

from drdm_pipeline import DRDMPipeline, Part
from drdm_pipeline.evaluation.pairs import PairSet
from drdm_pipeline.evaluation.studies import variants
from drdm_pipeline.evaluation.studies.ablations import ABLATIONS, ablation_systems
from drdm_pipeline.evaluation.studies.regions import held_out_people, region_errors, regions, with_corrupted_parsing
from drdm_pipeline.evaluation.studies.trained import verdict
from drdm_pipeline.evaluation.systems import Model, Settings
from drdm_pipeline.training.augment import unit_range


def test_each_ablation_changes_the_picture_and_not_the_pipeline(bundled, examples, tmp_path):
    (tmp_path / "pairs.csv").write_text(f"source,target\n{examples / 'me.jpg'},{examples / 'friend.jpg'}")
    pair_set = PairSet(tmp_path / "pairs.csv")
    systems = ablation_systems(Model(bundled, pair_set.photos), Settings.default(bundled, steps=1))
    pictures = [system.draw(pair_set.pairs[0]).tobytes() for system in (*systems, systems[0])]
    assert len(set(pictures)) == len(ABLATIONS) + 1
    assert pictures[0] == pictures[-1]


def test_a_model_without_an_aligner_has_fewer_ablations(drdm, pairs, tmp_path):
    DRDMPipeline.from_preset("tiny", bsdb={"use_aligner": False}).save_pretrained(tmp_path / "plain")
    report = drdm("study", "ablations", "--pairs", pairs, "--limit", 1, "--model", tmp_path / "plain")
    against_full = [name for name, system in report["systems"].items() if system["baseline"] == "full"]
    assert against_full == ["no_pose_features", "no_part_features"]


def test_the_sweep_agrees_with_evaluate(drdm, pairs, model):
    common = ("--pairs", pairs, "--limit", 1, "--model", model)
    sweep = drdm("study", "sweep", *common, "--steps", 1, "--pose-guidance", 1, 2, "--guidance", 1, 3)["systems"]
    alone = drdm("evaluate", *common, "--steps", 1, "--pose-guidance", 2, "--guidance", 3, report="alone.json")
    assert len({system["scores"]["psnr"]["mean"] for system in sweep.values()}) == 1 + 4 + 2
    assert sweep["steps=1 w_p=2.0 w_s=3.0"]["scores"] == alone["systems"]["model"]["scores"]


def test_regions_and_corruption():
    (batch,) = held_out_people(6, (48, 64), torch.device("cpu"))
    masks = regions(batch)
    assert set(batch.parsing[:, 1][masks["limb_ends"]].tolist()) <= {Part.ARMS, Part.LEGS, Part.SHOES}
    assert 0 < masks["limb_ends"].sum() < masks["person"].sum() / 4
    target = unit_range(batch.image[:, 1])
    errors = region_errors(torch.where(batch.visible[:, None], target, -target.sign()), batch)
    assert (errors["occluded"] >= 127.5).all()
    assert (errors["person"] < errors["occluded"]).any()
    changed = with_corrupted_parsing(batch, 0).parsing != batch.parsing
    assert changed[:, 0].any()
    assert not changed[:, 1].any()


def test_variants_train_on_the_same_examples_and_are_reused(drdm, tmp_path, monkeypatch):
    seen, step = [], variants.Learner.step

    def watched(self, examples, *rest):
        seen.append((float(examples[0].noise.sum()), float(examples[0].source.image.sum())))
        return step(self, examples, *rest)

    monkeypatch.setattr(variants.Learner, "step", watched)
    options = ("--preset=tiny", "--steps=1", "--batch-size=1", "--seeds=2", "--people=6", "--one-step")
    options += ("--models", tmp_path / "models")
    claims = drdm("study", "claims", *options, metrics=None)
    assert seen == [seen[0]] * 3 + [seen[3]] * 3 != [seen[0]] * 6
    assert claims["claims"]["part encoders help at limb ends"]["verdict"] == "no detectable difference"
    every = drdm("study", "trained", *options, metrics=None)
    assert len(seen) == 2 * len(variants.VARIANTS)
    assert every["claims"] == claims["claims"]


def test_other_training_gets_another_folder():
    budgets = [variants.Budget("tiny", steps, 1, 1, one_step=one) for steps in (1, 2) for one in (False, True)]
    assert len({budget.folder_name("part_encoders", 0) for budget in budgets}) == 4


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(1, 2, "supported"), (-1, 2, "no detectable"), (-2, -1, "contradicted"), (None, None, "untested")],
)
def test_verdicts(low, high, expected):
    assert verdict({"low": low, "high": high}).startswith(expected)
