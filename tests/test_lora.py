import json
import subprocess
import sys

import pytest
import torch
from mock_hub import Repo
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from drdm_pipeline import DRDMPipeline, InputError
from drdm_pipeline.lora import FORMAT_VERSION, VERSION_KEY, lora_config

FILE = "pytorch_lora_weights.safetensors"


@pytest.fixture
def draw(tiny, examples):
    person = tiny.annotate(examples / "me.jpg")
    return lambda pipe=tiny: pipe(person, "walking", generator=torch.manual_seed(0), output_type="latent").images


@pytest.fixture
def adapted(tiny, draw, tmp_path):
    """Saves a LoRA whose alpha is not its rank, leaves `tiny` without it, and returns the picture that it drew."""
    tiny.unet.add_adapter(lora_config(tiny.unet, rank=2, alpha=8))
    for name, weight in tiny.unet.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.01)
    picture = draw()
    tiny.save_lora_weights(tmp_path)
    tiny.unload_lora_weights()
    return picture


def test_a_lora_loads_with_its_alpha_and_unloads_without_trace(tiny, draw, adapted, tmp_path):
    plain = draw()
    assert (plain - adapted).abs().max() > 0.01
    for source in (tmp_path, str(tmp_path / FILE)):
        tiny.load_lora_weights(source)
        (config,) = tiny.unet.peft_config.values()
        assert (config.r, config.lora_alpha) == (2, 8)
        assert torch.equal(draw(), adapted)
        tiny.unload_lora_weights()
        assert torch.equal(draw(), plain)


def test_a_loaded_lora_saves_again_and_opens_in_plain_diffusers(tiny, draw, adapted, tmp_path):
    tiny.load_lora_weights(tmp_path)
    tiny.save_lora_weights(tmp_path / "again")
    tiny.unload_lora_weights()
    tiny.unet.load_lora_adapter(tmp_path / "again", prefix="unet", weight_name=FILE, use_safetensors=True)
    assert torch.equal(draw(), adapted)


def test_a_pipeline_saves_only_once_its_lora_is_fused_and_unloaded(tiny, draw, adapted, tmp_path):
    tiny.load_lora_weights(tmp_path)
    with pytest.raises(InputError, match="with a LoRA attached"):
        tiny.save_pretrained(tmp_path / "model")
    assert not (tmp_path / "model").exists()
    tiny.fuse_lora()
    tiny.unload_lora_weights()
    tiny.save_pretrained(tmp_path / "model")
    torch.testing.assert_close(draw(DRDMPipeline.from_pretrained(tmp_path / "model")), adapted, atol=1e-4, rtol=0)


def test_fusing_scales_and_can_be_undone(tiny, draw, adapted, tmp_path):
    plain = draw()
    tiny.load_lora_weights(tmp_path)
    tiny.fuse_lora()
    tiny.unfuse_lora()
    tiny.fuse_lora(lora_scale=0.0)
    tiny.unload_lora_weights()
    torch.testing.assert_close(draw(), plain, atol=1e-4, rtol=0)


def test_a_lora_of_another_model_is_refused_and_changes_nothing(adapted, tmp_path):
    other = DRDMPipeline.from_preset("tiny", unet={"time_width": 16})
    names = list(other.unet.state_dict())
    with pytest.raises(InputError, match="made for another model"):
        other.load_lora_weights(tmp_path)
    assert list(other.unet.state_dict()) == names


def test_bad_files_are_refused_by_name(tiny, adapted, tmp_path):
    with safe_open(tmp_path / FILE, "pt") as file:
        metadata = file.metadata()
    tensors = load_file(tmp_path / FILE)
    save_file(tensors, tmp_path / "newer.safetensors", metadata | {VERSION_KEY: json.dumps(FORMAT_VERSION + 1)})
    save_file(tensors, tmp_path / "bare.safetensors")
    torch.save(tensors, tmp_path / "pickle.bin")
    for name, reason in {
        "newer.safetensors": "upgrade DRDM",
        "bare.safetensors": "rank and alpha",
        "pickle.bin": "safetensors",
        "absent": "no such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{reason}"):
            tiny.load_lora_weights(tmp_path / name)


def test_saving_or_fusing_nothing_is_an_error(tiny, tmp_path):
    for act in (tiny.fuse_lora, lambda: tiny.save_lora_weights(tmp_path)):
        with pytest.raises(InputError, match="no LoRA is attached"):
            act()


def test_a_lora_loads_from_the_hub_without_importing_training(adapted, hub, tmp_path):
    hub.repos["me/lora"] = Repo(private=False, files={FILE: (tmp_path / FILE).read_bytes()})
    code = """
import sys
from drdm_pipeline import DRDMPipeline
pipe = DRDMPipeline.from_preset("tiny")
pipe.load_lora_weights("me/lora", "mine")
print(pipe.unet.peft_config["mine"].lora_alpha, {"datasets", "gradio", "drdm_pipeline.training"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", code], env=hub.environment, capture_output=True, text=True)
    assert result.stdout.strip() == "8 set()", result.stderr
