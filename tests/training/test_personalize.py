import tempfile

import numpy as np
import pytest
import torch
from PIL import Image

from drdm_pipeline import Pose
from drdm_pipeline.cli import main
from drdm_pipeline.people.parts import Part
from drdm_pipeline.people.person import Person
from drdm_pipeline.rendering import PeopleRenderer
from drdm_pipeline.training.data.outfits import Look, pairs_by_outfit

LORA_FILES = ["README.md", "pytorch_lora_weights.safetensors"]


@pytest.fixture
def personalize(tiny, tmp_path, monkeypatch):
    """Runs the command on a tiny model, in a folder that has an empty `scratch` for temporary files."""
    tiny.save_pretrained(tmp_path / "base")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.chdir(tmp_path)
    return lambda *words: main(["personalize", "--model", "base", "--steps", "2", *map(str, words)])


def test_one_photo_gives_a_lora_and_a_card_and_leaves_no_copy(personalize, portrait, tiny, tmp_path):
    portrait(0, 0, tmp_path / "anna.png")
    assert personalize("anna.png", "-o", "lora") == 0
    assert sorted(path.name for path in (tmp_path / "lora").iterdir()) == LORA_FILES
    assert not list((tmp_path / "scratch").rglob("*.jpg"))
    card = (tmp_path / "lora/README.md").read_text()
    assert "load_lora_weights" in card and "drdm personalize PHOTOS" in card
    assert "anna" not in card and str(tmp_path) not in card

    before = tiny.unet.stem.weight.clone()
    tiny.load_lora_weights("lora")
    tiny.fuse_lora()
    assert not torch.equal(tiny.unet.stem.weight, before)
    assert main(["generate", "anna.png", "--pose", "walking", "--model", "base", "--lora", "lora", "-o", "o.png"]) == 0


def test_a_bad_photo_among_good_ones_is_skipped(personalize, portrait, tmp_path, capsys):
    for view in range(2):
        portrait(0, view, tmp_path / "photos" / f"{view}.png")
    (tmp_path / "photos/torn.jpg").write_text("not a picture")
    assert personalize("photos", "-o", "photos") == 0
    assert "skipped photos/torn.jpg" in capsys.readouterr().out
    assert sorted(path.name for path in (tmp_path / "photos").iterdir()) == ["0.png", "1.png", *LORA_FILES, "torn.jpg"]


@pytest.mark.parametrize(("second", "paired"), [("photos/b.bmp", 2), ("photos/other/b.bmp", 0)])
def test_only_photos_in_one_folder_are_paired(personalize, portrait, tmp_path, monkeypatch, capsys, second, paired):
    monkeypatch.setattr(Look, "matches", lambda *_: True)  # the tiny annotator finds no outfit
    portrait(0, 0, tmp_path / "photos/a.png")
    portrait(0, 1, tmp_path / second)
    assert personalize("photos", "-o", "lora") == 0
    assert f"photos: {paired} paired" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("absent.jpg -o lora", "absent.jpg: no such file"),
        ("scratch -o lora", "found no photos"),
        ("README.md -o lora", "no photo can be used; README.md: "),
        ("anna.png -o .", "README.md would be overwritten"),
        ("anna.png -o anna.png/lora", "anna.png: is not a folder"),
        ("anna.png -o lora --model absent", "neither a folder"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(personalize, portrait, tmp_path, capsys, words, reason):
    portrait(0, 0, tmp_path / "anna.png")
    (tmp_path / "README.md").write_text("mine")
    capsys.readouterr()
    assert personalize(*words.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line
    assert (tmp_path / "README.md").read_text() == "mine"
    assert not (tmp_path / "lora").exists()


@pytest.fixture(scope="module")
def wearers():
    """Three people, seen twice each."""
    pairs = PeopleRenderer(size=(88, 128)).pairs(3, seed=1)
    return {
        f"{outfit}{view}": Person(
            Image.fromarray(pairs.image[outfit, view].permute(1, 2, 0).numpy()),
            pairs.parsing[outfit, view].numpy(),
            Pose(pairs.keypoints[outfit, view].numpy()),
        )
        for outfit in range(3)
        for view in range(2)
    }


def test_only_photos_of_one_outfit_are_paired(wearers):
    pairs = pairs_by_outfit({name: Look.of(person) for name, person in wearers.items() if name != "21"})
    assert {pair[:2] for pair in pairs} == {("00", "01"), ("01", "00"), ("10", "11"), ("11", "10"), ("20", "20")}


def test_sleeves_tell_apart_two_tops_of_one_colour(me):
    image, parsing = np.array(me.image), me.parsing.copy()
    arms = parsing == Part.ARMS
    image[arms], parsing[arms] = np.resize(image[parsing == Part.UPPER], (arms.sum(), 3)), Part.UPPER
    assert Look.of(me).matches(Look.of(me))
    assert not Look.of(me).matches(Look.of(Person(Image.fromarray(image), parsing, me.pose)))
