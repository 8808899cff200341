import json
import resource
import signal
import subprocess
import sys

import pytest
import torch

from drdm_pipeline import DRDMPipeline
from drdm_pipeline.training.checkpoints import FORMAT_VERSION, checkpoints_in, read_progress, read_state
from drdm_pipeline.training.denoising import Denoising

LATEST = ("--resume_from_checkpoint", "latest")


def tensors_in(folder):
    """The bytes of the last checkpoint's tensors and of the exported pipeline's."""
    files = [*checkpoints_in(folder)[-1].glob("*.safetensors"), *folder.glob("*/diffusion_pytorch_model.safetensors")]
    assert len(files) >= 6
    return {path.relative_to(folder): path.read_bytes() for path in files}


def names(folder):
    return [path.name for path in checkpoints_in(folder)]


@pytest.mark.parametrize("kind", ["rendered", "mixed", "lora", "annotator"])
def test_six_steps_equal_three_and_three_more_bit_for_bit(train, tmp_path, request, kind):
    options = {
        "rendered": ["--validation_steps", 2],
        "mixed": ["--rendered_fraction", 0.3, "--gradient_accumulation_steps", 2, "--train_data_dir"],
        "lora": ["--lora_rank", 2, "--use_ema"],
        "annotator": ["--component", "annotator"],
    }[kind] + ([request.getfixturevalue("dataset")] if kind == "mixed" else [])
    whole = train(tmp_path / "whole", 6, *options)
    halves = train(tmp_path / "halves", 3, *options)
    after_three = read_state(halves / "checkpoint-3")["weights"]
    train(halves, 6, *options, *LATEST)
    assert tensors_in(halves) == tensors_in(whole)
    after_six = read_state(halves / "checkpoint-6")["weights"]
    assert any(not torch.equal(after_six[name], weight) for name, weight in after_three.items())


def test_a_resume_from_another_runs_folder_follows_the_decay_and_the_pool(train, tmp_path):
    options = ["--lr_warmup_steps", 1, "--checkpointing_steps", 9]
    first = train(tmp_path / "first", 12, *options)
    second = train(tmp_path / "second", 12, *options, "--resume_from_checkpoint", first / "checkpoint-9")
    assert tensors_in(second) == tensors_in(first)
    assert names(second) == ["checkpoint-12"]


def test_a_checkpoint_from_before_the_sharpness_loss_resumes(train, tmp_path, capsys):
    manifest = train(tmp_path, 1, "--sharpness_weight", 0) / "checkpoint-1/checkpoint.json"
    stored = json.loads(manifest.read_text())
    del stored["recipe"]["sharpness_weight"]
    manifest.write_text(json.dumps(stored))
    assert names(train(tmp_path, 2, *LATEST)) == ["checkpoint-1", "checkpoint-2"]
    assert "sharpness_weight was 0.0" in capsys.readouterr().out


def test_a_kill_during_a_save_costs_only_that_save(train, quick, tmp_path, pytestconfig):
    code = """
import os, signal, sys
import train_drdm
from drdm_pipeline.training import checkpoints

save_file, saved = checkpoints.save_file, []

def save_and_die(tensors, path):
    save_file(tensors, path)
    saved.append(path)
    if len(saved) == 5:  # the second file of the second checkpoint
        os.truncate(path, 100)
        os.kill(os.getpid(), signal.SIGKILL)

checkpoints.save_file = save_and_die
train_drdm.main(sys.argv[1:])
"""
    run, options = tmp_path / "run", ["--checkpointing_steps", "2", "--checkpoints_total_limit", "1"]
    command = [sys.executable, "-c", code, *quick, *options, "--max_train_steps", "6", "--output_dir", run]
    assert subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True).returncode == -signal.SIGKILL
    assert names(run) == ["checkpoint-2"]
    assert list(run.glob(".partial/*"))

    train(run, 6, *options, *LATEST)
    assert tensors_in(run) == tensors_in(train(tmp_path / "unharmed", 6))
    assert names(run) == ["checkpoint-6"]
    assert not (run / ".partial").exists()


def test_a_write_that_fails_keeps_the_last_checkpoint(train, tmp_path):
    before = tensors_in(train(tmp_path, 1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))  # as a full disk does, it fails part way
    try:
        with pytest.raises(SystemExit, match=r"cannot write .*checkpoint-2"):
            train(tmp_path, 2, *LATEST, "--checkpoints_total_limit", 1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert tensors_in(tmp_path) == before
    assert not (tmp_path / ".partial").exists()


def test_a_step_whose_loss_is_not_finite_changes_nothing(train, tmp_path, monkeypatch, capsys):
    train(tmp_path, 1)
    forward = Denoising.forward
    monkeypatch.setattr(Denoising, "forward", lambda *args: {"denoising": forward(*args)["denoising"] * torch.nan})
    train(tmp_path, 2, *LATEST, "--checkpoints_total_limit", 1)
    torch.testing.assert_close(*map(read_state, checkpoints_in(tmp_path)), atol=0, rtol=0)
    assert "step 2 was skipped" in capsys.readouterr().out


def test_a_run_that_diverges_stops_and_keeps_the_last_good_checkpoint(train, tmp_path):
    good = tensors_in(train(tmp_path, 1))
    options = ["--learning_rate", 1e30, "--checkpointing_steps", 1, "--checkpoints_total_limit", 1]
    with pytest.raises(SystemExit, match="not been finite since step 3"):
        train(tmp_path, 5, *LATEST, *options)
    assert all((tmp_path / path).read_bytes() == content for path, content in good.items())


def test_a_wrong_resume_is_refused(train, tmp_path):
    run = train(tmp_path / "run", 2, "--checkpointing_steps", 1)
    before = tensors_in(run)
    for options, reason in [
        ((), "already holds checkpoint-2"),
        (("--resume_from_checkpoint", "checkpoint-1"), "already holds checkpoint-2"),
        (("--resume_from_checkpoint", "checkpoint-7"), "no such checkpoint"),
        ((*LATEST, "--no_parsing"), "config was"),
        ((*LATEST, "--lora_rank", 2), "lora_rank was None"),
    ]:
        with pytest.raises(SystemExit, match=reason):
            train(run, 3, *options)
    assert tensors_in(run) == before

    (run / "checkpoint-2/optimizer.safetensors").write_bytes(b"cut")
    with pytest.raises(SystemExit, match=r"checkpoint-2: optimizer\.safetensors is missing or damaged"):
        train(run, 3, *LATEST)
    (run / "checkpoint-2/checkpoint.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(SystemExit, match="upgrade DRDM"):
        train(run, 3, *LATEST)


def test_a_lora_resumes_only_on_the_weights_that_it_adapts(train, tiny, tmp_path):
    run = train(tmp_path / "run", 1, "--lora_rank", 2)
    tiny.save_pretrained(tmp_path / "other")
    with pytest.raises(SystemExit, match="base_weights was"):
        train(run, 2, *LATEST, "--lora_rank", 2, "--pretrained_model_name_or_path", tmp_path / "other")


def test_a_checkpoint_becomes_a_pipeline_without_another_step(train, tmp_path):
    checkpoint = train(tmp_path / "run", 2, "--checkpointing_steps", 1) / "checkpoint-1"
    pipe = DRDMPipeline.from_pretrained(train(tmp_path / "model", 1, "--resume_from_checkpoint", checkpoint))
    assert torch.equal(pipe.unet.stem.weight, read_state(checkpoint)["ema"]["unet.stem.weight"])


def test_the_exported_pipeline_holds_the_averaged_weights(train, tmp_path):
    state = read_state(train(tmp_path, 3) / "checkpoint-3")
    exported = DRDMPipeline.from_pretrained(tmp_path).unet.stem.weight
    assert torch.equal(exported, state["ema"]["unet.stem.weight"])
    assert not torch.equal(exported, state["weights"]["unet.stem.weight"])


def test_max_minutes_ends_a_run_with_a_checkpoint(train, tmp_path):
    train(tmp_path, None, "--max_minutes", 1e-9)
    assert names(tmp_path) == ["checkpoint-1"]
    # With a step limit, each launch gets the minutes afresh.
    train(tmp_path, 100, "--max_minutes", 1e-9, *LATEST)
    assert read_progress(checkpoints_in(tmp_path)[-1]).step == 2
