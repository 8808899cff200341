import json
from urllib.error import URLError

import numpy as np
import pytest
import torch
from PIL import Image

from drdm_pipeline.cli import main


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    """torch.hub has an empty cache and no network."""

    def refuse(*args, **options):
        raise URLError("no network")

    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(torch.hub, "download_url_to_file", refuse)


@pytest.fixture
def picture():
    def make(seed, size=(44, 64)):
        blotches = np.random.default_rng(seed).integers(256, size=(8, 6, 3), dtype=np.uint8)
        return Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC)

    return make


@pytest.fixture
def pairs(tmp_path, picture):
    """Three outfits, each paired both ways round."""
    folder, rows = tmp_path / "photos", ["source,target"]
    folder.mkdir()
    for seed, outfit in enumerate("abc"):
        picture(seed).save(folder / f"{outfit}1.png")
        picture(seed + 10).save(folder / f"{outfit}2.png")
        rows += [f"{outfit}1.png,{outfit}2.png", f"{outfit}2.png,{outfit}1.png"]
    (folder / "pairs.csv").write_text("\n".join(rows))
    return folder / "pairs.csv"


@pytest.fixture
def outputs(tmp_path, pairs):
    """A perfect model's."""
    folder = tmp_path / "outputs"
    folder.mkdir()
    for row in pairs.read_text().splitlines()[1:]:
        source, target = row.split(",")
        (folder / f"{source[:-4]}_2_{target}").write_bytes((pairs.parent / target).read_bytes())
    return folder


@pytest.fixture
def model(tmp_path, tiny):
    tiny.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def drdm(tmp_path):
    """Runs a command that must end with `status`, and gives its report."""

    def run(*arguments, status=0, report="report.json", metrics=("psnr",)):
        chosen = ["--metrics", *metrics] if metrics else []
        assert main([*map(str, arguments), *chosen, "--json", str(tmp_path / report)]) == status
        return json.loads((tmp_path / report).read_text()) if status != 1 else None

    return run
