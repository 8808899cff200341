import json
import socket
import subprocess
import sys

import pytest
import torch
from diffusers import DDIMScheduler, DiffusionPipeline
from PIL import Image
from safetensors import safe_open

from drdm_pipeline import DRDMPipeline, InputError
from drdm_pipeline.storage import BUNDLED, FORMAT_VERSION


def picture(pipe, photo):
    return pipe(photo, "waving", generator=torch.Generator().manual_seed(0)).images[0].tobytes()


def test_saving_and_loading_reproduce_the_picture(tiny, examples, tmp_path):
    tiny.scheduler = DDIMScheduler.from_config(tiny.scheduler.config)
    tiny.register_to_config(default_steps=5)
    tiny.save_pretrained(tmp_path / "first")
    DRDMPipeline.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "second")
    loaded = DRDMPipeline.from_pretrained(tmp_path / "second")
    assert isinstance(loaded.scheduler, DDIMScheduler)
    assert picture(loaded, examples / "me.jpg") == picture(tiny, examples / "me.jpg")
    assert not any(str(tmp_path) in file.read_text() for file in tmp_path.rglob("*.json"))


def test_the_bundled_pipeline_saves_whole_and_loads_offline(bundled, examples, hub, tmp_path):
    bundled.save_pretrained(tmp_path / "saved")
    code = """
import sys, torch
from drdm_pipeline import DRDMPipeline
pipe = DRDMPipeline.from_pretrained("saved")
pipe(sys.argv[1], "waving", generator=torch.Generator().manual_seed(0)).images[0].save("out.png")
"""
    environment = {**hub.environment, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    subprocess.run([sys.executable, "-c", code, examples / "me.jpg"], cwd=tmp_path, env=environment, check=True)
    assert Image.open(tmp_path / "out.png").tobytes() == picture(bundled, examples / "me.jpg")


def test_the_bundled_weights_are_half_precision_and_load_in_full(bundled):
    files = list(BUNDLED.rglob("*.safetensors"))
    assert len(files) == 4
    for file in files:
        with safe_open(file, "pt") as weights:
            assert {weights.get_slice(name).get_dtype() for name in weights.keys()} == {"F16"}  # noqa: SIM118
    assert bundled.unet.dtype == bundled.image_encoder.dtype == torch.float32


def test_a_cached_backbone_needs_no_network(bundled, monkeypatch):
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: lookups.append(address) or [])
    assert DRDMPipeline.from_pretrained().image_encoder.config.hidden_size == 384
    assert not lookups


def test_a_dtype_reaches_the_backbone_too():
    pipe = DRDMPipeline.from_pretrained(dtype=torch.bfloat16)
    assert pipe.unet.dtype == pipe.image_encoder.dtype == torch.bfloat16


@pytest.mark.parametrize("loader", [DRDMPipeline, DiffusionPipeline])
def test_a_newer_format_is_refused_before_its_weights_are_read(tiny, tmp_path, loader):
    tiny.save_pretrained(tmp_path)
    index = json.loads((tmp_path / "model_index.json").read_text())
    assert index["_format_version"] == FORMAT_VERSION
    (tmp_path / "model_index.json").write_text(json.dumps(index | {"_format_version": FORMAT_VERSION + 1}))
    (tmp_path / "unet" / "config.json").write_text("something new")
    with pytest.raises(InputError, match=f"saved in format {FORMAT_VERSION + 1}.*upgrade"):
        loader.from_pretrained(tmp_path, trust_remote_code=True)


def test_neither_a_folders_code_nor_its_pickles_are_run(tiny, tmp_path):
    tiny.save_pretrained(tmp_path)
    for module in tmp_path.rglob("*.py"):
        module.write_text("raise SystemExit('ran the code in the folder')")
    assert type(DRDMPipeline.from_pretrained(tmp_path)) is DRDMPipeline
    (tmp_path / "unet" / "diffusion_pytorch_model.safetensors").unlink()
    torch.save(tiny.unet.state_dict(), tmp_path / "unet" / "diffusion_pytorch_model.bin")
    with pytest.raises(OSError, match="safetensors"):
        DRDMPipeline.from_pretrained(tmp_path)


@pytest.mark.parametrize("source", ["typo", "./models/typo", "."])
def test_a_wrong_folder_is_named(source):
    with pytest.raises(InputError, match="neither a folder"):
        DRDMPipeline.from_pretrained(source)


ROUND_TRIP = """
import sys, torch
from diffusers import DiffusionPipeline, DPMSolverMultistepScheduler
from transformers import Dinov2Model
import drdm_pipeline as drdm

def picture(pipe):
    assert isinstance(pipe, drdm.DRDMPipeline)
    return pipe(sys.argv[2], "waving", generator=torch.Generator().manual_seed(0)).images[0].tobytes()

pipe, repo = drdm.DRDMPipeline.from_pretrained(sys.argv[1]), "someone/round-trip"
pipe.push_to_hub(repo)
classes = {
    "bsdb": drdm.BSDB, "pose_encoder": drdm.PoseEncoder, "unet": drdm.PatchUNet, "annotator": drdm.Annotator,
    "image_encoder": Dinov2Model, "scheduler": DPMSolverMultistepScheduler,
}
for loaded in (
    DiffusionPipeline.from_pretrained(repo, trust_remote_code=True, cache_dir="plain"),
    DiffusionPipeline.from_pretrained(sys.argv[1], trust_remote_code=True),
    drdm.DRDMPipeline(**{name: kind.from_pretrained(repo, subfolder=name) for name, kind in classes.items()}),
    drdm.DRDMPipeline.from_pretrained(repo, cache_dir="own"),
    drdm.DRDMPipeline.from_pretrained(repo, cache_dir="own", local_files_only=True),
):
    print(picture(loaded) == picture(pipe))
"""


def test_a_pushed_pipeline_loads_in_every_way(tiny, examples, hub, tmp_path):
    tiny.save_pretrained(tmp_path / "saved")
    command = [sys.executable, "-c", ROUND_TRIP, tmp_path / "saved", examples / "me.jpg"]
    assert subprocess.check_output(command, env=hub.environment, cwd=tmp_path, text=True).split() == ["True"] * 5
    repo = hub.repos["someone/round-trip"]
    assert repo.private
    assert all(data.count(b"\n") == 1 for name, data in repo.files.items() if name.endswith(".py"))
