import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import av
import numpy as np
import pytest
import torch
from PIL import Image

from drdm_pipeline import Blend, Colour, DRDMPipeline, InputError, OpenPose, Pose, save_animation
from drdm_pipeline.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, examples, bundled):
    """Work among copies of the examples, without loading the weights for every command."""
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    settings = {name: bundled.config[name] for name in ("retouch", "default_steps")}
    monkeypatch.setattr(
        DRDMPipeline, "from_pretrained", lambda *_, **__: DRDMPipeline(**bundled.components, **settings)
    )
    return tmp_path


def drdm(command):
    return main(command.split())


def test_the_readme_command_makes_a_marked_picture(me):
    command = "generate me.jpg --pose dancer.jpg --part upper=friend.jpg -o out.png"
    finished = subprocess.run([sys.executable, "-m", "drdm_pipeline", *command.split()], capture_output=True)
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, b"", b"")
    with Image.open("out.png") as picture:
        assert picture.size == me.image.size and b"trainedAlgorithmicMedia" in picture.info["xmp"]


def test_the_program_writes_whole_files_and_reports_failure_before_its_quick_exit():
    def program(command):
        return subprocess.run([sys.executable, "-m", "drdm_pipeline", *command.split()], capture_output=True, text=True)

    assert program("animate me.jpg --pose waving --colour upper=navy --frames 3 -o out.mp4").returncode == 0
    with av.open("out.mp4") as video:
        assert sum(1 for _ in video.decode(video=0)) == 3
    failed = program("generate nobody.jpg -o out.png")
    assert (failed.returncode, failed.stderr) == (1, "drdm: nobody.jpg: no such file\n")


def test_options_mean_what_the_pipelines_arguments_do(bundled, me, friend, folder):
    options = "--part upper=friend.jpg --colour upper=navy --blend upper=0.3 --guidance upper=2 --backdrop white"
    assert drdm(f"generate me.jpg --pose waving --mirror {options} --seed 4 --height 192 --invented -o a/b.png") == 0
    expected = bundled(
        me,
        Pose.named("waving").mirrored(),
        {"upper": Blend(friend, Colour("navy"), 0.3)},
        guidance_scale={"upper": 2},
        backdrop="white",
        height=192,
        generator=torch.Generator().manual_seed(4),
        return_invented=True,
    )
    assert np.array_equal(Image.open("a/b.png"), expected.images[0])
    assert np.array_equal(Image.open("a/b_invented.png"), expected.invented[0])


def test_views_are_passed_on_and_protected(bundled, me, capsys):
    behind = Pose(me.pose.keypoints * (-1, 1, 1) + (528, 0, 0), me.pose.canvas)
    behind.save("behind.json")
    assert drdm("generate me.jpg --view friend.jpg --pose behind.json -o out.png") == 0
    expected = bundled(me, "behind.json", views=["friend.jpg"], generator=torch.Generator().manual_seed(0))
    assert np.array_equal(Image.open("out.png"), expected.images[0])
    assert drdm("generate me.jpg --view friend.jpg -o friend.jpg") == 1
    assert drdm("generate me.jpg dancer.jpg --view friend.jpg -o out") == 1
    assert "--view belongs to one photo" in capsys.readouterr().err


def test_annotate_writes_files_that_generate_reads(me):
    assert drdm("annotate me.jpg -o seen") == 0
    assert np.array_equal(Image.open("seen/me_parsing.png"), me.parsing)
    assert np.allclose(Pose.load("seen/me_pose.json").keypoints, me.pose.keypoints)
    assert np.abs(Pose.load("seen/me_skeleton.png").points[1:14] - me.pose.points[1:14]).max() < 3
    assert drdm("generate me.jpg --parsing seen/me_parsing.png --labels drdm --pose seen/me_pose.json -o o.jpg") == 0


def test_one_bad_file_does_not_stop_a_folder(folder, capsys):
    (folder / "in").mkdir()
    shutil.copy("me.jpg", "in/My Photo.JPG")
    Image.open("friend.jpg").save("in/my photo.png")
    (folder / "in" / "broken.jpg").write_text("no")
    (folder / "in" / "notes.txt").write_text("not a photo, and not an error")
    assert drdm("generate in --pose waving --pose walking --pose missing.json --height 96 -o out") == 1
    assert len(list((folder / "out").iterdir())) == 4
    errors = [line for line in capsys.readouterr().err.splitlines() if line.startswith("drdm:")]
    assert len(errors) == 2 and "missing.json" in errors[0] and "broken.jpg" in errors[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("generate nobody.jpg -o out.png", "nobody.jpg: no such file"),
        ("generate wall.png --pose waving -o out.png", "wall.png: found nobody"),
        ("generate me.jpg --pose empty.json -o out.png", "empty.json"),
        ("generate me.jpg -o me.jpg", "me.jpg: is an input"),
        ("generate me.jpg -o new/../me.jpg", "is an input"),
        ("generate me.jpg --part upper=friend.jpg -o link.jpg", "link.jpg: is an input"),
        ("generate me.jpg wall.png -o .", "wall.png: is an input"),
        ("generate me.jpg -o out.doc", "must end in"),
        ("generate me.jpg friend.jpg -o out.png", "give a folder"),
        ("generate me.jpg --backdrop transparent -o out.jpg", "no transparency"),
        ("generate me.jpg --colour upper=plaid -o out.png", "not a colour"),
        ("generate me.jpg --colour upper=red --blend upper=0.5 -o out.png", "two donors"),
        ("generate me.jpg --device abacus -o out.png", "cannot use the device"),
        ("generate me.jpg --part hat=friend.jpg -o out.png", "unknown part 'hat'"),
        ("generate me.jpg --part friend.jpg -o out.png", "PART=VALUE"),
        ("animate me.jpg --pose waving -o .", "new or empty folder"),
        ("animate me.jpg --pose waving --frames 20000 -o a.gif", "10,000 frames"),
        ("annotate me.jpg -o friend.jpg", "is not a folder"),
    ],
)
def test_errors_are_one_line_and_change_nothing(folder, capsys, command, message):
    Image.linear_gradient("L").save("wall.png")
    (folder / "empty.json").write_text('{"people": []}')
    (folder / "link.jpg").symlink_to("friend.jpg")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(SystemExit) as stopped:
        sys.exit(drdm(command))
    error = capsys.readouterr().err
    assert stopped.value.code and error.count("\n") == 1 and message in error
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_animations_in_every_container(folder):
    frames = []
    for name in ("standing", "waving", "cheering"):
        Pose.named(name).save("pose.json")
        frames.append(json.loads((folder / "pose.json").read_text()))
    (folder / "frames.json").write_text(json.dumps(frames))
    assert drdm("animate me.jpg --pose frames.json --height 95 -o frames") == 0
    assert drdm("animate me.jpg --pose waving --frames 2 --height 95 -o a.gif") == 0
    pictures = [Image.open(file) for file in sorted((folder / "frames").iterdir())]
    assert len({picture.tobytes() for picture in pictures}) == 3
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 2 and b"Generated" in gif.info["comment"]
    save_animation(pictures, "a.mp4", fps=5)
    with av.open("a.mp4") as video:
        decoded = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
        assert len(decoded) == 3 and video.streams[0].average_rate == 5 and "Generated" in video.metadata["comment"]
    assert np.abs(decoded[1] - np.asarray(pictures[1], float)[:94, :64]).mean() < 4


@pytest.mark.parametrize("name", ["old.gif", "old.mp4", "new"])
def test_a_failed_animation_leaves_what_was_there(folder, name):
    def frames():
        yield Image.new("RGB", (16, 16))
        raise InputError("out of luck")

    for old in ("old.gif", "old.mp4"):
        (folder / old).write_text("precious")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError, match="out of luck"):
        save_animation(frames(), name)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_detector_gives_the_largest_persons_keypoints(tiny, examples):
    pose = Pose.named("waving")

    def found(scale):
        joints = [SimpleNamespace(x=x, y=y) for x, y in pose.points / pose.canvas * scale]
        return SimpleNamespace(body=SimpleNamespace(keypoints=[*joints[:-1], None]))

    tiny.pose_detector = OpenPose(SimpleNamespace(detect_poses=lambda _: [found(0.5), found(1)]))
    assert np.allclose(tiny.annotate("me.jpg").pose.keypoints, pose.with_joint("left_ear", None).keypoints)
