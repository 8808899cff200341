"""The page's requests, answered without a server."""

import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread

import numpy as np
import pytest
from PIL import Image
from studio.driver import content_at, picture_at

from drdm_pipeline import Joint, Part, Pose
from drdm_pipeline.cli import main
from drdm_pipeline.formats.previews import Stroke, brushed, cut_out
from drdm_pipeline.people.anatomy import torso_length
from drdm_pipeline.people.named_poses import POSE_NAMES
from drdm_pipeline.people.placing import in_place_of
from drdm_pipeline.studio.desk import Desk
from drdm_pipeline.studio.engine import Engine
from drdm_pipeline.studio.main_thread import MainThread
from drdm_pipeline.studio.snippets import ModelOptions
from drdm_pipeline.studio.uploads import MAX_REMEMBERED, Uploads


@pytest.fixture
def folder(tmp_path, examples):
    return shutil.copytree(examples, tmp_path / "uploads" / "0a1b")


@pytest.fixture
def upload(folder):
    return lambda name: {"location": str(folder / name), "name": name}


@pytest.fixture
def ask(bundled, folder, upload):
    desk = Desk(Engine(bundled), Uploads(folder.parent), ModelOptions())

    def answer(action, arguments=None, **recipe):
        message = {"action": action, "recipe": {"photo": upload("me.jpg"), **recipe}, "arguments": arguments or {}}
        return desk.answer("someone", message)

    return answer


def test_the_python_and_the_command_reproduce_the_download(ask, folder, upload, me, monkeypatch):
    """On a photo larger than the screen's, with awkward names, and with everything set that can be."""
    me.image.resize((990, 1440)).save(folder / "-it's me.png")
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 20).save(folder / "drdm.png")
    photo = upload("-it's me.png")
    recipe = {
        "photo": photo,
        "pose": ask("preset_pose", {"name": "waving"}, photo=photo),
        "strokes": [{"part": Part.LOWER, "width": 0.04, "points": [[0.5, 0.45], [0.6, 0.45]]}],
        "wardrobe": {
            "upper": {"kind": "part", "file": upload("friend.jpg"), "amount": 0.7},
            "lower": {"kind": "swatch", "file": upload("drdm.png")},
            "hair": {"kind": "colour", "colour": "#cc8822"},
            "shoes": {"kind": "colour", "colour": "#000000", "amount": 0},
        },
        "seed": 7,
        "steps": 2,
        "guidance": 1.5,
    }
    shown, downloaded = ask("picture", **recipe), picture_at(ask("download_picture", **recipe)["url"])
    assert (picture_at(shown["picture"]).height, downloaded.size) == (1280, (990, 1440))
    for file in (ask("download_pose", **recipe), ask("download_parts", **recipe)):
        (folder / file["name"]).write_bytes(content_at(file["url"]))

    monkeypatch.chdir(folder)
    assert main([*shlex.split(shown["command"])[1:], "--device", "cpu"]) == 0
    assert np.array_equal(Image.open("new-drdm.png"), downloaded)
    (folder / "new-drdm.png").unlink()
    exec(shown["python"], {})
    assert np.array_equal(Image.open("new-drdm.png"), downloaded)


@pytest.mark.parametrize(
    ("recipe", "blamed"),
    [
        ({"steps": 5000}, "steps"),
        ({"seed": -1}, "seed"),
        ({"guidance": float("nan")}, "guidance"),
        ({"wardrobe": {"face": {"kind": "colour", "colour": "#000000"}}}, "wardrobe"),
        ({"pose": {"keypoints": [], "canvas": [10, 10]}}, "pose"),
        ({"strokes": [{"part": 3, "width": 0.1, "points": []}]}, "strokes"),
    ],
)
def test_a_recipe_out_of_bounds_is_refused(ask, recipe, blamed):
    assert blamed in ask("picture", **recipe)["error"]


def test_only_uploads_are_read(ask, folder, examples, tmp_path):
    shutil.copy(examples / "me.jpg", tmp_path / "private.jpg")
    for path in (str(tmp_path / "private.jpg"), str(folder / "../../private.jpg"), "me\0.jpg", "x" * 5000):
        assert "no longer on the server" in ask("open_photo", photo={"location": path, "name": "me.jpg"})["error"]


def test_a_choice_that_does_not_suit_a_new_photo_is_blamed_on_its_slot(ask, upload, folder, me):
    me.image.crop((130, 50, 430, 450)).save(folder / "half.png")
    wardrobe = {slot: {"kind": "colour", "colour": "#ff0000"} for slot in ("upper", "shoes")}
    reply = ask("preview", photo=upload("half.png"), wardrobe=wardrobe)
    assert (reply["slot"], reply["error"]) == ("shoes", "half.png: shows no shoes")


def test_what_is_remembered_is_private_bounded_and_forgotten(tmp_path):
    uploads = Uploads(tmp_path)
    assert [uploads.remembered("ann", "key", lambda n=n: n) for n in (1, 2)] == [1, 1]
    assert uploads.remembered("bob", "key", lambda: 3) == 3
    uploads.forget_visitor("ann")
    assert [uploads.remembered(name, "key", lambda: 4) for name in ("ann", "bob")] == [4, 3]
    uploads.forget_older_than(-1)
    assert uploads.remembered("bob", "key", lambda: 5) == 5
    for key in range(MAX_REMEMBERED):
        uploads.remembered("ann", key, lambda: 0)
    assert uploads.remembered("bob", "key", lambda: 6) == 6


def test_the_main_thread_does_the_work_and_releases_callers_when_it_stops():
    main_thread = MainThread()
    with ThreadPoolExecutor(2) as callers:
        done, failed = callers.submit(main_thread.doing(current_thread)), callers.submit(main_thread.doing(int), "x")
        while not (done.done() and failed.done()):
            main_thread.work_for(0.01)
        abandoned = callers.submit(main_thread.doing(current_thread))
        main_thread.close()
    assert done.result() is current_thread()
    assert isinstance(failed.exception(), ValueError) and "stopping" in str(abandoned.exception())


@pytest.mark.parametrize("name", POSE_NAMES)
def test_a_preset_keeps_the_photos_framing(me, name):
    standing = in_place_of([Pose.named(name)], me.pose)[0]
    assert standing.seen.all()
    assert standing.points[:, 1].max() == pytest.approx(me.pose.points[:, 1].max(), abs=1)

    above_knees = Pose(me.pose.keypoints * (me.pose.points[:, 1:] < 450), (528, 450))
    half = in_place_of([Pose.named(name)], Pose(above_knees.keypoints, (528, 450)))[0]
    assert half.seen[[Joint.NOSE, Joint.LEFT_WRIST, Joint.RIGHT_WRIST]].all() and not half.seen[Joint.LEFT_ANKLE]
    assert 0.75 < torso_length(half) / torso_length(me.pose) < 1.1


def test_a_tap_of_the_brush_leaves_a_dot_and_the_original_alone(me):
    tapped = brushed(me, [Stroke(Part.SHOES, 20 / 768, [(0.1, 0.1)])])
    assert (tapped.parsing != me.parsing).sum() == pytest.approx(np.pi * 10**2, rel=0.1)


def test_a_cut_out_shows_its_part_alone(me):
    piece = np.asarray(cut_out(me, Part.UPPER, 1000))
    assert np.array_equal(piece[piece[..., 3] > 0, :3], np.asarray(me.image)[me.parsing == Part.UPPER])
