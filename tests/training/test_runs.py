import json
import os
import socket
import subprocess
import sys
from io import BytesIO

import datasets
import pytest
import torch
from mock_hub import Repo
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import train_drdm
from drdm_pipeline import DRDMPipeline
from drdm_pipeline.training.checkpoints import read_state


def test_a_run_ends_with_a_pipeline_a_card_and_logs(train, tmp_path, examples):
    train(tmp_path, 2, "--report_to", "tensorboard", "--validation_steps", 1, "--logging_steps", 1)
    photo = Image.open(examples / "me.jpg")
    assert DRDMPipeline.from_pretrained(tmp_path)(photo, "walking").images[0].size == photo.size
    assert "license: apache-2.0" in (tmp_path / "README.md").read_text()
    events = EventAccumulator(str(tmp_path / "logs")).Reload()
    for tag in ("train/loss", "train/flow", "train/learning_rate", "validation/denoising"):
        assert [event.step for event in events.Scalars(tag)] == [1, 2]
    assert len(events.Images("validation/sheet")) == 2
    assert Image.open(tmp_path / "logs/validation-2.png").size == (8 * 48, 5 * 64)


@pytest.mark.parametrize(
    ("flag", "key", "value"),
    [
        ("--shared_encoder", "shared_encoder", True),
        ("--no_parsing", "use_parsing", False),
        ("--no_self_attention", "self_attention", False),
        ("--no_aligner", "use_aligner", False),
    ],
)
def test_each_ablation_trains(train, tmp_path, flag, key, value):
    assert DRDMPipeline.from_pretrained(train(tmp_path, 1, flag)).bsdb.config[key] is value


def test_gradient_checkpointing_and_loader_workers_change_no_result(train, dataset, tmp_path):
    plain = train(tmp_path / "plain", 3, "--train_data_dir", dataset)
    other = train(
        tmp_path / "other", 3, "--train_data_dir", dataset, "--gradient_checkpointing", "--dataloader_num_workers", 1
    )
    torch.testing.assert_close(read_state(plain / "checkpoint-3"), read_state(other / "checkpoint-3"))


def test_a_lora_run_writes_the_adapter_and_the_fused_pipeline(train, tiny, tmp_path):
    tiny.save_pretrained(tmp_path / "base")
    base = ["--pretrained_model_name_or_path", tmp_path / "base"]
    run = train(tmp_path / "run", 2, *base, "--lora_rank", 2, "--lora_alpha", 6)
    fused = DRDMPipeline.from_pretrained(run)
    assert not torch.equal(fused.unet.stem.weight, tiny.unet.stem.weight)
    tiny.load_lora_weights(run)
    tiny.fuse_lora()
    tiny.unload_lora_weights()
    for name in ("unet", "bsdb", "pose_encoder"):
        torch.testing.assert_close(getattr(fused, name).state_dict(), getattr(tiny, name).state_dict())


def test_an_annotator_run_changes_only_the_annotator(train, tiny, tmp_path):
    tiny.save_pretrained(tmp_path / "base")
    options = ["--pretrained_model_name_or_path", tmp_path / "base", "--validation_steps", 1]
    trained = DRDMPipeline.from_pretrained(train(tmp_path / "run", 1, *options, "--component", "annotator"))
    assert not torch.equal(trained.annotator.parsing.weight, tiny.annotator.parsing.weight)
    for name in ("unet", "image_encoder"):
        torch.testing.assert_close(getattr(trained, name).state_dict(), getattr(tiny, name).state_dict())


def test_a_dry_run_shows_the_published_recipe_and_writes_nothing(outfits, tmp_path, capsys):
    options = ["--preset", "paper", "--train_data_dir", outfits, "--output_dir", tmp_path / "run", "--dry_run"]
    train_drdm.main([*map(str, options), "--config", "unet.width=16"])
    settings = json.loads(capsys.readouterr().out)
    published = {"optimizer": "adam", "learning_rate": 2e-5, "train_batch_size": 7, "dropout": 0.1}
    assert published.items() <= settings.items()
    assert settings["data"].startswith("8 pairs of 8 photos")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--learning_rate", "nan"], "expected a number above 0"),
        (["--train_batch_size", "0"], "expected a whole number above 0"),
        (["--train_data_dir", "absent"], "absent: no such file or folder"),
        (["--rendered_fraction", "0.5"], "needs real photos"),
        (["--config", "unet.colour=1"], "colour"),
        (["--config", "unet.sample_size=[50,50]"], "do not fit together"),
        (["--pretrained_model_name_or_path", "bundled", "--no_aligner"], "cannot start from trained weights"),
    ],
)
def test_bad_options_get_one_line(train, tmp_path, capsys, options, reason):
    with pytest.raises(SystemExit) as stopped:
        train(tmp_path / "run", 1, *options)
    message = stopped.value.code if isinstance(stopped.value.code, str) else capsys.readouterr().err
    assert reason in message
    assert len(message.splitlines()) == 1
    assert not (tmp_path / "run").exists()


def test_a_folder_with_someone_elses_readme_is_not_overwritten(train, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(SystemExit, match="would be overwritten"):
        train(tmp_path, 1)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_two_processes_see_different_samples_and_end_with_equal_weights(quick, outfits, tmp_path, pytestconfig):
    spy = tmp_path / "spy.py"
    spy.write_text("""
import hashlib, json, pathlib, torch
import train_drdm
from drdm_pipeline.training.loop import Loop

def digest(tensor):
    return hashlib.sha1(tensor.detach().numpy().tobytes()).hexdigest()

def run(loop, run=Loop.run):
    def weights():
        return digest(torch.cat([weight.flatten() for weight in loop.learner.weights.values()]))

    example, seen, before = loop.learner.example, [], weights()
    loop.learner.example = lambda batch, seed: (seen.extend(map(digest, batch.image)), example(batch, seed))[1]
    run(loop)
    report = {"backend": torch.distributed.get_backend(), "seen": seen, "before": before, "after": weights()}
    pathlib.Path(__file__).with_name(f"rank{loop.stream.rank}.json").write_text(json.dumps(report))

Loop.run = run
train_drdm.main()
""")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc_per_node", 2, "--master_addr", "127.0.0.1", "--master_port", port]
    options = ["--output_dir", tmp_path / "run", "--train_data_dir", outfits, "--rendered_fraction", 0.5]
    options += ["--max_train_steps", 2, "--gradient_accumulation_steps", 2, "--max_minutes", 60]
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath), "CUDA_VISIBLE_DEVICES": ""}
    environment |= {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "HF_DATASETS_CACHE": str(tmp_path / "cache")}
    command = [str(word) for word in (sys.executable, *launch, spy, *quick, *options)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in range(2))
    assert first["backend"] == "gloo"
    assert first["after"] == second["after"] != first["before"]
    assert len(first["seen"]) == len(second["seen"]) == 8
    assert not set(first["seen"]) & set(second["seen"])
    assert "2 x CPU" in (tmp_path / "run/README.md").read_text()


def test_push_to_hub_is_private_and_sends_nothing_of_the_photos(quick, outfits, hub, tmp_path, pytestconfig):
    run = tmp_path / "anna-run"
    run.mkdir()
    (run / "notes.json").write_text("{}")
    options = ["--output_dir", run, "--train_data_dir", outfits, "--push_to_hub", "--hub_model_id", "me/trained"]
    options += ["--max_train_steps", "1", "--validation_steps", "1", "--report_to", "tensorboard", "--lora_rank", "2"]
    command = [sys.executable, "train_drdm.py", *quick, *options, "--mixed_precision", "bf16"]
    result = subprocess.run(command, cwd=pytestconfig.rootpath, env=hub.environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    repo = hub.repos["me/trained"]
    assert repo.private
    assert {"checkpoint-1", "logs", "prepared", "notes.json"} <= {path.name for path in run.iterdir()}
    folders = {"annotator", "bsdb", "image_encoder", "pose_encoder", "scheduler", "unet"}
    files = {"README.md", "model_index.json", "drdm_drdmpipeline.py", "pytorch_lora_weights.safetensors"}
    assert {name.split("/")[0] for name in repo.files} == folders | files
    for name, content in repo.files.items():
        assert name.endswith((".json", ".safetensors", ".md", ".py"))
        assert not any(word.encode() in content for word in (str(tmp_path), "holiday", "anna0", "anna-run"))
    assert b"license: other" in repo.files["README.md"]


def test_a_public_repo_is_refused_before_training(train, tmp_path, monkeypatch):
    from huggingface_hub import HfApi, ModelInfo, RepoUrl

    monkeypatch.setattr(HfApi, "create_repo", lambda _, name, **options: RepoUrl(name))
    monkeypatch.setattr(HfApi, "model_info", lambda _, name, **options: ModelInfo(id=name, private=False))
    with pytest.raises(SystemExit, match="me/open is public"):
        train(tmp_path, 1, "--push_to_hub", "--hub_model_id", "me/open")
    assert not list(tmp_path.iterdir())


def test_a_hub_dataset_trains(quick, portrait, hub, tmp_path, pytestconfig):
    columns = {name: [portrait(outfit, view) for outfit in range(3)] for view, name in enumerate(("before", "after"))}
    table = BytesIO()
    datasets.Dataset.from_dict(columns).to_parquet(table)
    hub.repos["me/pairs"] = Repo(private=False, kind="dataset", files={"train.parquet": table.getvalue()})
    options = ["--dataset_name", "me/pairs", "--source_column", "before", "--target_column", "after"]
    command = [sys.executable, "train_drdm.py", *quick, *options, "--max_train_steps", "1", "--output_dir", tmp_path]
    environment = hub.environment | {"HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    result = subprocess.run(command, cwd=pytestconfig.rootpath, env=environment, capture_output=True, text=True)
    assert "3 training and 0 test pairs" in result.stdout, result.stderr
    assert "datasets:\n- me/pairs" in (tmp_path / "README.md").read_text()
