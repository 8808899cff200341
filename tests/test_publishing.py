"""`drdm publish`, against the mock Hub."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from huggingface_hub import ModelCard, RepoCard
from mock_hub import Repo
from PIL import Image
from studio.driver import running_studio

from drdm_pipeline import DRDMPipeline
from drdm_pipeline.cli import main
from drdm_pipeline.lora import lora_config
from drdm_pipeline.publishing import checkout
from drdm_pipeline.publishing.cards import card_for

OWN_CARD = "---\nlicense: other\n---\n\n# Mine\n\nTrained on my own photos.\n"
LORA = "pytorch_lora_weights.safetensors"
# One process for several commands, since each would take seconds to import torch.
PUBLISH = """
import json, sys
from huggingface_hub import snapshot_download
from drdm_pipeline.cli import main
commands, space_folder = json.loads(sys.argv[1])
statuses = [main(["publish", *command]) for command in commands]
if space_folder:
    snapshot_download(commands[0][1], repo_type="space", local_dir=space_folder)
print(json.dumps(statuses))
"""
# Stands in for ZeroGPU in the one way that can be tried here: all that goes in or out of a call is pickled.
SPACES = """
import pickle, sys
assert "torch" not in sys.modules
def GPU(duration):
    def decorate(function):
        def call(*args):
            print(function.__name__, file=open("gpu_calls", "a"), flush=True)
            return pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(args)))))
        return call
    return decorate
"""


@pytest.fixture
def trained(tiny, tmp_path):
    """A folder as training leaves it."""
    folder = tmp_path / "run"
    tiny.save_pretrained(folder)
    tiny.unet.add_adapter(lora_config(tiny.unet, rank=2))
    tiny.save_lora_weights(folder)
    (folder / "README.md").write_text(OWN_CARD)
    for private in ("checkpoint-10/unet/model.safetensors", "logs/sheet.png", "unet/notes.json", "me.jpg"):
        (folder / private).parent.mkdir(parents=True, exist_ok=True)
        (folder / private).write_text("for my eyes only")
    return folder


def publish(hub, *commands, space_folder=""):
    request = json.dumps([commands, space_folder], default=str)
    done = subprocess.run([sys.executable, "-c", PUBLISH, request], env=hub.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1]), done.stdout + done.stderr


def assert_nothing_private(repo, tmp_path):
    assert not [name for name, data in repo.files.items() if b"my eyes only" in data or bytes(tmp_path) in data]


def test_pipelines_and_loras(hub, trained, tmp_path):
    hub.repos["ann/open"] = Repo(private=False)
    statuses, output = publish(
        hub,
        ["pipeline", "ann/pipeline", trained],
        ["lora", "ann/lora", trained, "--public"],
        ["lora", "ann/lone", trained / LORA],
        ["pipeline", "ann/rehearsal", trained, "--dry-run"],
        ["lora", "ann/open", trained],
    )
    assert statuses == [0, 0, 0, 0, 1]
    pipeline, lora, lone = (hub.repos[f"ann/{name}"] for name in ("pipeline", "lora", "lone"))
    assert (pipeline.private, lora.private, lone.private) == (True, False, True)
    assert "ann/rehearsal" not in hub.repos and "unet/config.json" in output and "Trained on my own photos" in output
    assert not hub.repos["ann/open"].files and "ann/open is public" in output

    assert_nothing_private(pipeline, tmp_path)
    weights = "unet/diffusion_pytorch_model.safetensors"
    assert pipeline.files[weights] == (trained / weights).read_bytes()
    assert pipeline.files["README.md"].decode() == (trained / "README.md").read_text() == OWN_CARD

    assert set(lora.files) == {LORA, "README.md"} and lora.files[LORA] == (trained / LORA).read_bytes()
    card = ModelCard(lora.files["README.md"].decode())
    assert card.data.license == "other"
    assert 'load_lora_weights("ann/lora")' in card.text and "Trained on my own photos" in card.text
    assert b"Not recorded" in lone.files["README.md"]


def test_a_downloaded_space_starts_and_answers(hub, trained, examples, tmp_path):
    folder = tmp_path / "space"
    assert publish(hub, ["space", "ann/studio", trained, "--zero-gpu"], space_folder=folder)[0] == [0]
    repo = hub.repos["ann/studio"]
    assert (repo.kind, repo.private, repo.hardware) == ("space", True, "zero-a10g")
    assert_nothing_private(repo, tmp_path)
    header = RepoCard.load(folder / "README.md").data
    assert (header["sdk"], header["app_file"], header["license"]) == ("gradio", "app.py", "other")
    assert (folder / "model" / "README.md").read_text() == OWN_CARD
    assert {"spaces", "torch>=2.8"} <= set((folder / "requirements.txt").read_text().split())
    assert {file.name for file in folder.rglob("*.png")} == {"heads.png", "limbs.png", "tips.png"}

    (folder / "spaces.py").write_text(SPACES)
    offline = {**hub.environment, "PYTHONPATH": "", "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    photo, pose = examples / "me.jpg", examples / "dancer.jpg"
    with running_studio("--device", "cpu", folder=folder, environment=offline) as studio:
        client = Client(studio.address, verbose=False, download_files=tmp_path, analytics_enabled=False)
        picture = Image.open(client.predict(handle_file(photo), handle_file(pose), api_name="/generate"))
        with pytest.raises(AppError, match="not a picture"):
            client.predict(handle_file(folder / "LICENSE"), handle_file(pose), api_name="/generate")
        client.close()
    expected = DRDMPipeline.from_pretrained(trained)(photo, pose, generator=torch.Generator().manual_seed(0)).images[0]
    assert np.abs(np.asarray(picture, float) - np.asarray(expected)).mean() < 0.05
    assert b"trainedAlgorithmicMedia" in picture.info["xmp"]
    assert len((folder / "gpu_calls").read_text().split()) == 2


def test_only_the_bundled_weights_claim_the_bundled_scores(tmp_path):
    scores = checkout.template("bundled_scores.md").strip()
    bundled, other = (card_for(folder, "ann/drdm", loaded_as="ann/drdm") for folder in (None, tmp_path))
    assert scores in bundled.text and "CC0" in bundled.text and bundled.data.license == "apache-2.0"
    assert scores not in other.text and "CC0" not in other.text and other.data.license == "other"
    for card in (bundled, other):
        for heading in ("Training data", "Licences", "Measured scores", "Limits", "Consent"):
            assert f"\n## {heading}\n" in card.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pipeline", "drdm"], "owner/name"),
        (["pipeline", "ann/a b"], "Repo id"),
        (["pipeline", "ann/drdm", "missing"], "missing: no such file"),
        (["pipeline", "ann/drdm", "."], "not a folder with a model_index.json"),
        (["pipeline", "ann/drdm", "--zero-gpu"], "for a Space"),
        (["lora", "ann/drdm"], "name the LoRA"),
        (["lora", "ann/drdm", "notes.txt"], "notes.txt: not a whole safetensors file"),
    ],
)
def test_mistakes_get_one_line(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("hello")
    assert main(["publish", *arguments, "--dry-run"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_an_installed_copy_says_when_it_needs_the_checkout(trained, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(checkout, "PACKAGE", tmp_path / "site-packages" / "drdm_pipeline")
    monkeypatch.chdir(tmp_path)
    assert main(["publish", "pipeline", "ann/drdm", str(trained), "--dry-run"]) == 0
    assert main(["publish", "space", "ann/drdm", str(trained), "--dry-run"]) == 1
    assert "run it in a checkout" in capsys.readouterr().err
