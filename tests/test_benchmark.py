import json

import pytest

from drdm_pipeline.cli import main


def test_the_benchmark_accounts_for_each_call(tiny, tmp_path):
    tiny.save_pretrained(tmp_path / "tiny")
    options = f"--model {tmp_path}/tiny --megapixels 1 --rounds 1 --skip command page paper --json {tmp_path}/out.json"
    assert main(["benchmark", *options.split()]) == 0
    report = json.loads((tmp_path / "out.json").read_text())
    timings = {timing["name"]: timing for timing in report["timings"]}
    assert list(timings) == [f"python {case} 1 MP" for case in ("annotate", "pose", "swap", "batch", "sequence")]
    assert set(timings["python annotate 1 MP"]["stages"]) == {"backbone", "annotator", "rest"}
    pose = timings["python pose 1 MP"]
    assert {"aligner", "part_encoders", "unet"} < set(pose["stages"])
    assert sum(pose["stages"].values()) == pytest.approx(pose["seconds"])
    assert report["unet_gflops"]["default"] > 0
