import os
from pathlib import Path

import evaluate
import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from torchmetrics.functional.image import structural_similarity_index_measure

from drdm_pipeline import Part, Pose
from drdm_pipeline.evaluation.intervals import bootstrap, over_seeds
from drdm_pipeline.evaluation.metrics import METRIC_NAMES, load_metric, metric_path
from drdm_pipeline.evaluation.metrics.colour_error import part_errors
from drdm_pipeline.evaluation.metrics.pose_error import joint_error
from drdm_pipeline.evaluation.metrics.weights import NoWeightsError
from drdm_pipeline.evaluation.protocols import PROTOCOLS
from drdm_pipeline.people.anatomy import torso_length

SIZE = (176, 256)


class PooledPixels(torch.nn.Module):
    """In Inception's place, to test all that surrounds it."""

    def __init__(self, *names):
        super().__init__()

    def forward(self, pixels):
        return (pixels.float().mean((2, 3)) / 255,)


@pytest.fixture
def pooled_inception(monkeypatch):
    monkeypatch.setattr("torch_fidelity.feature_extractor_inceptionv3.FeatureExtractorInceptionV3", PooledPixels)


@pytest.mark.parametrize("name", [name for name in METRIC_NAMES if name != "lpips"])
def test_evaluate_loads_each_module(name, pooled_inception, tmp_path):
    metric = evaluate.load(metric_path(name), "cubic-256x256", cache_dir=str(tmp_path))
    assert (metric.name, metric.protocol.size) == (name, (256, 256))


def test_ssim_agrees_with_another_implementation(picture):
    first, second = picture(0, SIZE), Image.blend(picture(0, SIZE), picture(1, SIZE), 0.5)
    tensors = (torch.tensor(np.array(image)).permute(2, 0, 1)[None].double() for image in (first, second))
    _, by_pixel = structural_similarity_index_measure(*tensors, data_range=255.0, return_full_image=True)
    found = load_metric("ssim").compute(predictions=[first], references=[second])
    assert found["ssim"] == pytest.approx(float(by_pixel[..., 5:-5, 5:-5].mean()), abs=1e-5)


def test_protocols_differ_and_take_flat_pictures(picture):
    white = Image.new("RGB", SIZE, "white")
    inputs = {"predictions": [picture(0), white], "references": [picture(1), white]}
    rows = [load_metric("ssim", name).compute(**inputs)["per_pair"] for name in PROTOCOLS]
    assert len({first["ssim"] for first, _ in rows}) == len(PROTOCOLS)
    assert all(flat["ssim"] == pytest.approx(1) for _, flat in rows)


def test_psnr_of_a_known_error():
    darker, lighter = (Image.new("RGB", SIZE, (level,) * 3) for level in (100, 110))
    found = load_metric("psnr").compute(predictions=[darker], references=[lighter])
    assert found["psnr"] == pytest.approx(20 * np.log10(25.5))


def test_judged_metrics_and_dino_on_a_person(drdm, examples, tmp_path):
    with Image.open(examples / "me.jpg") as photo:
        for name in ("me", "same", "me_2_same"):
            photo.save(tmp_path / f"{name}.png")
    for name in ("nobody", "me_2_nobody"):
        Image.new("RGB", SIZE, "white").save(tmp_path / f"{name}.png")
    (tmp_path / "pairs.csv").write_text("source,target\nme.png,same.png\nme.png,nobody.png")
    metrics = ("dino", "pose_error", "colour_error")
    report = drdm("evaluate", "--pairs", tmp_path / "pairs.csv", "--outputs", tmp_path, metrics=metrics)
    same, blank = (report["per_pair"][0]["scores"][name] for name in ("model", "blank_backdrop"))
    assert [same[name] for name in metrics] == pytest.approx([1, 0, 0], abs=1e-5)
    assert (blank["dino"] < 0.5, blank["pose_error"], blank["colour_error/upper"] > 5) == (True, 1, True)
    assert [(each["target"], each["metric"]) for each in report["unmeasured"]] == [
        ("nobody.png", "pose_error"),
        ("nobody.png", "colour_error"),
    ]


def test_a_missing_joint_costs_as_much_as_the_worst():
    pose = Pose.named("walking")
    shifted = pose.placed(1, (0.25 * torso_length(pose), 0), pose.canvas)
    assert joint_error(shifted, pose) == pytest.approx(0.25)
    for position in (None, (1e6, 0)):
        assert joint_error(pose.with_joint("left_wrist", position), pose) == pytest.approx(1 / pose.seen.sum())


def test_colour_error_charges_only_the_recoloured_part():
    parsing = np.repeat([Part.UPPER, Part.LOWER], 10)[:, None].repeat(10, 1)
    real = np.zeros((20, 10, 3), np.uint8)
    errors = part_errors(np.where(parsing[..., None] == Part.UPPER, np.uint8(255), real), real, parsing)
    assert errors == pytest.approx({Part.UPPER: 100, Part.LOWER: 0}, abs=0.01)


def test_lpips_with_an_untrained_alexnet(monkeypatch, picture):
    untrained = torchvision.models.alexnet().state_dict()
    monkeypatch.setattr(torchvision.models.AlexNet_Weights, "get_state_dict", lambda *args, **options: untrained)
    metric = evaluate.load(metric_path("lpips"))
    same, other = metric.compute(predictions=[picture(0), picture(1)], references=[picture(0)] * 2)["per_pair"]
    assert same["lpips"] == 0 < other["lpips"]


def test_downloaded_weights_cannot_run_code(monkeypatch, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    monkeypatch.setattr(
        torch.hub, "download_url_to_file", lambda url, path, *args, **options: torch.save(Payload(), path)
    )
    for name in ("lpips", "fid"):
        with pytest.raises(NoWeightsError, match="more than weights"):
            load_metric(name)
    assert not (tmp_path / "ran").exists()
    assert "TORCH_FORCE_WEIGHTS_ONLY_LOAD" not in os.environ


def test_set_distances_of_shifted_features(pooled_inception):
    real = np.random.default_rng(0).normal(size=(200, 4))
    assert load_metric("fid").distance(real + 1, real) == pytest.approx(4)
    kid = load_metric("kid")
    assert abs(kid.distance(real[:100], real[100:])) < 0.2 < kid.distance(real + 1, real)
    assert kid.distance(real[:50], real) == kid.distance(real[:50], real)


def test_set_metrics_in_a_report(pooled_inception, drdm, pairs, outputs, tmp_path, picture):
    def run(*options):
        return drdm("evaluate", "--pairs", pairs, "--outputs", outputs, *options, metrics=("fid", "kid", "psnr"))

    fid = {name: system["scores"]["fid"]["mean"] for name, system in run()["systems"].items()}
    assert abs(fid["model"]) < 1e-6 < fid["blank_backdrop"]
    (tmp_path / "real").mkdir()
    for seed in range(4):
        picture(seed).point(lambda level: level // 2).save(tmp_path / f"real/{seed}.png")
    against_darker = run("--real", tmp_path / "real")
    assert against_darker["pairs"]["real_photos"] == 4
    assert against_darker["systems"]["model"]["scores"]["fid"]["mean"] > 0.1
    assert list(run("--limit", 1)["not_computed"]) == ["fid", "kid"]


def test_the_bootstrap_resamples_outfits():
    values, outfits = np.random.default_rng(0).normal(size=400), [str(number) for number in range(400)]
    once = bootstrap(values, outfits)
    assert once["high"] - once["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
    twice = bootstrap([*values, *values], outfits * 2)
    assert (twice["low"], twice["high"]) == pytest.approx((once["low"], once["high"]))
    assert bootstrap([1, 2], ["a", "a"])["low"] is None


def test_many_people_do_not_make_up_for_seeds_that_disagree():
    estimate = over_seeds(np.array([0.0, 1, 2])[:, None].repeat(1000, 1))
    assert estimate["high"] == pytest.approx(1 + 4.303 / np.sqrt(3), abs=1e-3)
    assert over_seeds(np.ones((1, 1000)))["low"] is None
