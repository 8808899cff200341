import json
import os
import socket
import subprocess
import sys
from html.parser import HTMLParser

import pytest
import torch
from PIL import Image

from drdm_pipeline import DRDMPipeline, InputError
from drdm_pipeline.evaluation.folders import output_names
from drdm_pipeline.evaluation.pairs import PairSet
from drdm_pipeline.evaluation.run import evaluate_systems
from drdm_pipeline.evaluation.systems import CopySource, Model, PipelineSystem


def psnr(report, system="model"):
    return report["systems"][system]["scores"]["psnr"]


@pytest.fixture
def draws(monkeypatch):
    seen, draw = [], PipelineSystem.draw
    monkeypatch.setattr(PipelineSystem, "draw", lambda self, pair: seen.append(pair) or draw(self, pair))
    return seen


def test_a_perfect_folder_beats_both_floors(drdm, pairs, outputs):
    report = drdm("evaluate", "--pairs", pairs, "--outputs", outputs, metrics=("ssim", "psnr"))
    assert report["systems"]["model"]["scores"]["ssim"]["mean"] == pytest.approx(1)
    for floor in ("copy_source", "blank_backdrop"):
        assert psnr(report, floor)["low"] < psnr(report, floor)["mean"] < psnr(report, floor)["high"] < 20
    gain = report["systems"]["model"]["differences"]["psnr"]["mean"]
    assert gain == pytest.approx(100 - psnr(report, "copy_source")["mean"])


def test_failed_pairs_are_named_and_leave_every_mean(drdm, pairs, outputs, tmp_path, capsys):
    (outputs / "a1_2_a2.png").unlink()
    (outputs / "b1_2_b2.png").write_text("damaged")
    report = drdm("evaluate", "--pairs", pairs, "--outputs", outputs, status=3)
    assert [failure["source"] for failure in report["failures"]] == ["a1.png", "b1.png"]
    assert psnr(report)["count"] == psnr(report, "copy_source")["count"] == 4
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text()):
        assert "FAILED, so in no mean: a1.png to a2.png" in text
        assert "4 of 6 pairs" in text


def test_metrics_without_weights_are_not_computed(drdm, pairs, outputs):
    report = drdm("evaluate", "--pairs", pairs, "--outputs", outputs, metrics=("psnr", "lpips", "fid", "kid"))
    assert list(report["not_computed"]) == ["lpips", "fid", "kid"]
    assert "no network" in report["not_computed"]["lpips"]
    assert list(report["systems"]["model"]["scores"]) == ["psnr"]


def test_a_stopped_run_resumes_to_the_same_report(drdm, pairs, model, draws, monkeypatch, tmp_path):
    arguments = ("evaluate", "--pairs", pairs, "--model", model, "--limit", 3)
    whole, draw = drdm(*arguments, report="whole.json"), PipelineSystem.draw

    def stop_at_the_third(self, pair):
        if pair.source == "b1.png":
            raise KeyboardInterrupt
        return draw(self, pair)

    with monkeypatch.context() as patch, pytest.raises(FileNotFoundError):
        patch.setattr(PipelineSystem, "draw", stop_at_the_third)
        drdm(*arguments, status=130)
    draws.clear()
    assert drdm(*arguments) == whole
    assert [pair.source for pair in draws] == ["b1.png"]

    for file in (tmp_path / "report-cache").glob("*/*"):
        file.write_text("")
    assert drdm(*arguments) == whole


def test_nothing_is_reused_across_settings_weights_or_photos(drdm, pairs, model, tiny, draws, picture):
    def score(*options):
        return psnr(drdm("evaluate", "--pairs", pairs, "--model", model, "--limit", 1, *options))["mean"]

    scores = [score(), score("--steps", 1), score("--seed", 1), score("--guidance", 2)]
    scores.append(score("--protocol", "cubic-176x256"))
    with torch.no_grad():
        tiny.unet.head[-1].bias += 0.1
    tiny.save_pretrained(model)
    scores.append(score())
    picture(99).save(pairs.parent / "a1.png")
    scores.append(score())
    assert len(set(scores)) == len(draws) == 7


def test_a_changed_output_is_scored_again(drdm, pairs, outputs, picture):
    assert psnr(drdm("evaluate", "--pairs", pairs, "--outputs", outputs))["mean"] == 100
    picture(99).save(outputs / "a1_2_a2.png")
    assert psnr(drdm("evaluate", "--pairs", pairs, "--outputs", outputs))["mean"] < 90


def test_saved_pictures_score_the_same_as_a_folder(drdm, pairs, model, tmp_path):
    drawn = drdm("evaluate", "--pairs", pairs, "--limit", 2, "--model", model, "--save", tmp_path / "saved")
    read = drdm("evaluate", "--pairs", pairs, "--limit", 2, "--outputs", tmp_path / "saved/model")
    assert read["per_pair"] == drawn["per_pair"]


def test_two_processes_give_the_report_of_one(drdm, pairs, model, tmp_path):
    (pairs.parent / "c2.png").write_text("damaged")
    arguments = ["evaluate", "--pairs", str(pairs), "--model", str(model), "--device", "cpu"]
    alone = drdm(*arguments, status=3)
    script = tmp_path / "counted.py"
    script.write_text(
        "import os, sys\n"
        "from drdm_pipeline.cli import main\n"
        "from drdm_pipeline.evaluation.systems import PipelineSystem as System\n"
        "draw = System.draw\n"
        "System.draw = lambda self, pair: print(f'rank{os.environ[\"RANK\"]}:{pair.source}') or draw(self, pair)\n"
        "main(sys.argv[1:])\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1", f"--master_port={port}"]
    done = subprocess.run(
        [sys.executable, *launcher, script, *arguments, "--metrics", "psnr", "--json", tmp_path / "shared.json"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": str(torch.get_num_threads())},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [done.stdout.count(f"rank{rank}:") for rank in (0, 1)] == [3, 3]
    assert json.loads((tmp_path / "shared.json").read_text()) == alone


def test_the_page_keeps_names_as_text_and_asks_for_nothing(drdm, tmp_path, picture):
    name = "<img src=x onerror=alert(1)>"
    for seed, file in enumerate((name, "b", f"{name}_2_b", f"b_2_{name}")):
        picture(seed).save(tmp_path / f"{file}.png")
    (tmp_path / "pairs.csv").write_text(f"source,target\n{name}.png,b.png\nb.png,{name}.png\n")
    report = drdm("evaluate", "--pairs", tmp_path / "pairs.csv", "--outputs", tmp_path)
    attributes, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, found: attributes.extend(found), texts.append
    parser.feed((tmp_path / "report.html").read_text())
    addresses = [value for key, value in attributes if key in ("src", "href")]
    assert len(addresses) > 6
    assert all(address.startswith("data:") for address in addresses)
    best, worst = sorted(report["per_pair"], key=lambda row: -row["scores"]["model"]["psnr"])
    order = [text for text in texts if ".png to " in text]
    assert order == ["{source} to {target}".format(**row) for row in (best, worst)]


@pytest.mark.parametrize("layout", ["patn", "nted"])
def test_deepfashion_layouts(layout, drdm, tmp_path, picture, tiny):
    root, photo = tmp_path / "fashion", picture(0, (176, 256))
    padded = Image.new("RGB", (256, 256))
    padded.paste(photo, (40, 0))
    flat = [f"fashionMENDenimid0000008001_{view}" for view in ("1front", "3back")]
    if layout == "patn":
        files, names = [f"test/{name}.jpg" for name in flat], [f"{name}.jpg" for name in flat]
        rows = "".join(f"{name}:{list(range(20, 200, 10))}:{[60] * 18}\n" for name in names)
        texts = {"fasion-resize-pairs-test.csv": "from,to\n" + ",".join(names)}
        texts["fasion-resize-annotation-test.csv"] = "name:keypoints_y:keypoints_x\n" + rows
    else:
        stems = [f"MEN/Denim/id_00000080/01_{view}" for view in ("1_front", "3_back")]
        files = [f"img/{stem}.jpg" for stem in stems]
        texts = {f"pose/{stem}.txt": "".join(f"100 {y}\n" for y in range(20, 200, 10)) for stem in stems}
        texts["test_pairs.txt"] = ",".join(reversed(files))
    for name in (*files, *texts, "outputs/x"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    for name in files:
        padded.save(root / name, "png")
    for name, text in texts.items():
        (root / name).write_text(text)
    photo.save(root / "outputs" / f"{flat[0]}_2_{flat[1]}_vis.png")

    report = drdm("evaluate", "--pairs", root, "--outputs", root / "outputs", "--protocol", "cubic-176x256")
    assert psnr(report)["mean"] == 100
    pair_set = PairSet(root)
    assert Model(tiny, pair_set.photos).pose(pair_set.pairs[0].target).points[0].tolist() == [60, 20]
    with pytest.raises(InputError, match="has no train pairs"):
        PairSet(root, split="train")


def test_any_model_can_be_scored_from_python(pairs, tmp_path):
    class Brittle(CopySource):
        def draw(self, pair):
            return super().draw(pair) if pair.source != "c1.png" else 1 / 0

    pair_set = PairSet(pairs)
    report = evaluate_systems(pair_set, [Brittle("mine", pair_set.photos)], tmp_path / "cache", metrics=["psnr"]).report
    assert report["systems"]["mine"]["differences"]["psnr"]["mean"] == 0
    assert report["failures"][0]["reason"] == "mine: ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "best"], "unknown protocol 'best'"),
        (["--steps", "2"], "takes no --steps"),
        (["--names", "{photo}"], "may hold only"),
        (["--names", "same"], "would name both"),
        (["--names", "x{index}"], "has no picture named like x0.png"),
    ],
)
def test_bad_options_get_one_line(drdm, pairs, outputs, capsys, options, message):
    drdm("evaluate", "--pairs", pairs, "--outputs", outputs, *options, status=1)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_inputs_are_not_overwritten(drdm, pairs, outputs, model, tmp_path, capsys):
    drdm("evaluate", "--pairs", pairs, "--model", model, report="model/model_index.json", status=1)
    DRDMPipeline.from_pretrained(model)
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/model").symlink_to(outputs)
    drdm("evaluate", "--pairs", pairs, "--outputs", outputs, "--save", tmp_path / "saved", status=1)
    assert capsys.readouterr().err.count("is an input") == 2


def test_outputs_can_be_numbered(pairs):
    assert list(output_names(PairSet(pairs, limit=2), "{index:03}").values()) == ["000", "001"]
