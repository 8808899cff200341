"""The call behaves as diffusers users expect. These use the tiny preset."""

import re
import subprocess
import sys

import diffusers
import numpy as np
import pytest
import torch
from accelerate import cpu_offload
from PIL import Image

from drdm_pipeline import Blend, Colour, InputError, Pose

SMALL = {"width": 66, "height": 96}


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def draw(pipe, *inputs, seed=0, **options):
    return pipe(*inputs, **{"generator": seeded(seed), "output_type": "np", **SMALL, **options}).images


def test_a_seed_fixes_the_picture(tiny, me):
    first, again, other = (draw(tiny, me, "waving", seed=seed, output_type="latent") for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.allclose(first, other, atol=1e-3)


def test_latents_stand_in_for_the_seed(tiny, me):
    noise = torch.randn(1, 3, 64, 48, generator=seeded(3))
    assert np.array_equal(draw(tiny, me, "waving", latents=noise), draw(tiny, me, "waving", seed=3))


@pytest.mark.parametrize("output_type", ["latent", "np"])
def test_a_batch_equals_single_calls(tiny, me, friend, dancer, output_type):
    calls = [(me, dancer, {}), (friend, None, {"upper": me}), (dancer, "walking", {"hair": Blend(me, friend, 0.3)})]
    options = {"output_type": output_type, "guidance_scale": 2.0, "pose_guidance_scale": 1.5}
    columns = [list(column) for column in zip(*calls, strict=True)]
    batch = draw(tiny, *columns, generator=[seeded(seed) for seed in range(3)], **options)
    for seed, call in enumerate(calls):
        np.testing.assert_allclose(batch[seed], draw(tiny, *call, seed=seed, **options)[0], atol=1.01 / 255)


def test_several_images_a_prompt_stay_together(tiny, me, friend):
    generators = [seeded(seed) for seed in range(4)]
    batch = draw(tiny, [me, friend], "waving", num_images_per_prompt=2, generator=generators, output_type="latent")
    torch.testing.assert_close(batch[2], draw(tiny, friend, "waving", seed=2, output_type="latent")[0])
    assert not torch.allclose(batch[0], batch[1], atol=1e-3)


def test_the_photo_is_annotated_and_encoded_once(tiny, examples):
    counts = dict.fromkeys(("image_encoder", "bsdb", "pose_encoder", "unet"), 0)
    for name in counts:
        getattr(tiny, name).register_forward_hook(lambda *_, name=name: counts.update({name: counts[name] + 1}))
    tiny.annotate(examples / "me.jpg")
    looks, counts["image_encoder"] = counts["image_encoder"], 0
    draw(tiny, examples / "me.jpg", ["waving", "walking"], num_inference_steps=5)
    assert counts == {"image_encoder": looks, "bsdb": 1, "pose_encoder": 1, "unet": 5}


def test_every_kind_of_image_gives_the_same_picture(tiny, examples):
    pixels = np.array(Image.open(examples / "me.jpg"))
    tensor = torch.tensor(pixels).permute(2, 0, 1) / 255
    kinds = [Image.fromarray(pixels), pixels, pixels / 255, tensor, tensor[None], tiny.annotate(pixels)]
    expected = draw(tiny, str(examples / "me.jpg"), "waving")
    assert all(np.array_equal(draw(tiny, kind, "waving"), expected) for kind in kinds)


def test_every_kind_of_pose_gives_the_same_picture(tiny, me, tmp_path):
    pose = Pose.named("waving")
    pose.save(tmp_path / "pose.json")
    pose.draw().save(tmp_path / "skeleton.png")
    assert np.array_equal(draw(tiny, me, tmp_path / "pose.json"), draw(tiny, me, Pose(pose.keypoints, pose.canvas)))
    assert np.array_equal(draw(tiny, me, "waving"), draw(tiny, me, pose))
    assert np.abs(tiny.read_pose(tmp_path / "skeleton.png").points - pose.points).max() < 2


def test_output_types_and_sizes(tiny, me):
    (images,) = tiny(me, "waving", generator=seeded(), return_dict=False)
    assert images[0].size == me.image.size
    as_array, as_tensor = (tiny(me, "waving", generator=seeded(), output_type=kind).images for kind in ("np", "pt"))
    np.testing.assert_allclose(as_array[0] * 255, images[0], atol=1e-3)
    assert np.array_equal(as_tensor.permute(0, 2, 3, 1), as_array)
    assert tiny(me, "waving", height=96).images[0].size == (66, 96)
    assert tiny(me, parts={"upper": Colour("red")}, width=200, height=50).images[0].size == (200, 50)


def test_a_callback_sees_each_step_and_can_steer_or_stop(tiny, me):
    seen = []

    def blank_then_stop(pipe, step, timestep, tensors):
        seen.append((step, int(timestep), pipe.num_timesteps))
        pipe._interrupt = step == 1
        return {"latents": tensors["latents"] * 0}

    drawn = draw(tiny, me, "waving", num_inference_steps=4, callback_on_step_end=blank_then_stop, output_type="latent")
    assert seen == [(0, 999, 4), (1, 749, 4)]
    assert not drawn.any()


def test_the_progress_bar_counts_steps(tiny, me, capsys):
    tiny.set_progress_bar_config(disable=False)
    draw(tiny, me, "waving", num_inference_steps=3)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["DDIM", "DDPM", "UniPCMultistep", "EulerDiscrete"])
def test_a_stock_scheduler_can_be_swapped_in(tiny, me, name):
    """With a UNet that always gives the same answer, every scheduler must arrive at it."""
    answer = torch.rand(1, 3, 64, 48) - 0.5
    tiny.unet.register_forward_hook(lambda *_: answer)
    tiny.scheduler = getattr(diffusers, f"{name}Scheduler").from_config(tiny.scheduler.config)
    drawn = draw(tiny, me, "waving", num_inference_steps=5, output_type="latent")
    torch.testing.assert_close(drawn, answer, atol=0.02, rtol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_other_precisions_draw_the_same(tiny, me, examples, dtype):
    expected = draw(tiny, me, None, {"upper": Colour("red")}, output_type="latent")
    tiny.to("cpu", dtype)
    assert tiny.unet.dtype == tiny.image_encoder.dtype == dtype
    assert (draw(tiny, me, None, {"upper": Colour("red")}, output_type="latent") - expected).abs().mean() < 0.01
    assert np.isfinite(draw(tiny, examples / "me.jpg", "waving")).all()


@pytest.mark.parametrize("kind", ["model", "sequential"])
def test_cpu_offload_changes_nothing(tiny, examples, kind):
    call = examples / "me.jpg", "waving"
    expected = draw(tiny, *call, guidance_scale=2.0)
    if kind == "model":
        tiny.enable_model_cpu_offload(device="cpu")
    else:  # as enable_sequential_cpu_offload does, which would number the CPU like a GPU
        for name in tiny.model_cpu_offload_seq.split("->"):
            cpu_offload(getattr(tiny, name), torch.device("cpu"))
    for _ in range(2):
        np.testing.assert_allclose(draw(tiny, *call, guidance_scale=2.0), expected, atol=1.01 / 255)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pose": "skipping"}, "skipping: no such file, nor one of the named poses"),
        ({"pose": Pose(np.zeros((18, 3)))}, "too few joints"),
        ({"pose": []}, "0 for pose"),
        ({"pose": ["waving"] * 2, "parts": [{}] * 3}, "2 for pose, 3 for parts"),
        ({"parts": {"hat": "x.jpg"}}, "unknown part 'hat'"),
        ({"parts": "friend.jpg"}, "must map part names"),
        ({"num_inference_steps": 0}, "from 1 to 1000"),
        ({"num_inference_steps": 61}, "cannot make 61 steps"),
        ({"num_images_per_prompt": 0}, "positive whole number"),
        ({"guidance_scale": float("nan")}, "finite"),
        ({"guidance_scale": {"hat": 2}}, "unknown part"),
        ({"generator": [seeded(), seeded()]}, "2 generators for 1"),
        ({"latents": torch.zeros(1, 3, 8, 8)}, r"\(1, 3, 64, 48\)"),
        ({"output_type": "jpeg"}, "unknown output_type"),
        ({"width": -1}, "positive whole numbers"),
        ({"width": 20_000, "height": 20_000}, "over the limit"),
        ({"backdrop": "beach"}, "unknown backdrop"),
    ],
)
def test_bad_arguments_are_named(tiny, me, options, message):
    with pytest.raises(InputError, match=message):
        tiny(me, **options)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import drdm_pipeline.cli; drdm_pipeline.Pose.named('walking').draw()", "torch"),
        (
            "drdm_pipeline.DRDMPipeline",
            r"drdm_pipeline\.(rendering|training|evaluation|studio)|gradio|datasets|controlnet_aux",
        ),
    ],
)
def test_imports_stay_light(code, unwanted):
    command = [sys.executable, "-c", f"import sys, drdm_pipeline; {code}; print(*sys.modules)"]
    modules = subprocess.check_output(command, text=True).split()
    assert "numpy" in modules and not [name for name in modules if re.fullmatch(unwanted, name)]
