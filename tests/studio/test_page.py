"""The page in Chromium, with the bundled weights."""

import os
import shlex

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from studio.driver import PATIENCE, free_port, picture_at, running_studio

from drdm_pipeline import Joint, Part, Pose
from drdm_pipeline.formats.labels import read_parsing
from drdm_pipeline.formats.provenance import SOURCE_TYPE

RAISED = (0.2, 0.28)  # beside the person's head, where the photo has only backdrop
CHEST = (0.56, 0.4)
JOINT_PLACES = "[...document.querySelectorAll('.dot')].map(dot => dot.style.cssText)"
expect.set_options(timeout=PATIENCE * 1000)


def colour_near(picture, place):
    x, y = round(place[0] * picture.width), round(place[1] * picture.height)
    return np.asarray(picture.convert("RGB"), float)[y - 8 : y + 8, x - 8 : x + 8].mean((0, 1))


def redness(picture, place):
    red, _, blue = colour_near(picture, place)
    return red - blue


def arm_lengths(pose):
    arm = pose.points[[Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST]]
    return np.linalg.norm(np.diff(arm, axis=0), axis=1)


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def test_dragging_a_wrist_moves_the_arm_and_both_can_be_downloaded(visitor, me, tmp_path):
    assert {Part.HAIR, Part.UPPER, Part.LOWER} <= set(np.unique(visitor.picture("#tint")))
    hanging = visitor.place_of("right wrist")
    assert redness(visitor.picture(), RAISED) < 5 and redness(visitor.picture(), hanging) > 15

    visitor.drag("right wrist", RAISED)
    visitor.settle()
    assert redness(visitor.picture(), RAISED) > 15 and redness(visitor.picture(), hanging) < 10

    picture, pose = visitor.download("Download picture", tmp_path), visitor.download("Pose file", tmp_path)
    assert difference(Image.open(picture), visitor.picture()) < 1
    assert SOURCE_TYPE.encode() in picture.read_bytes()
    size = Image.open(picture).size
    assert Pose.load(pose).points[Joint.RIGHT_WRIST] / size == pytest.approx(RAISED, abs=0.005)
    assert arm_lengths(Pose.load(pose)) == pytest.approx(arm_lengths(me.pose), abs=1)
    skeleton = Pose.load(visitor.download("Stick figure", tmp_path))
    assert skeleton.points[Joint.RIGHT_WRIST] / size == pytest.approx(RAISED, abs=0.01)


def test_a_preview_comes_first_and_a_stale_result_is_never_shown(visitor):
    visitor.page.evaluate("""() => {
        const result = document.querySelector("#result");
        window.shown = [];
        new MutationObserver(() => shown.push(result.src)).observe(result, { attributeFilter: ["src"] });
    }""")
    held = []
    visitor.page.route("**/queue/join*", lambda route: route.continue_() if held else held.append(route))
    visitor.drag("right wrist", RAISED)
    while not held:
        visitor.page.wait_for_timeout(20)
    visitor.drag("right wrist", (0.2, 0.5))
    held[0].continue_()
    visitor.settle()

    preview, picture = map(picture_at, visitor.page.evaluate("shown"))
    assert preview.height < picture.height
    for shown in (preview, picture):
        assert redness(shown, RAISED) < 5 and redness(shown, (0.2, 0.5)) > 10


def test_keyboard_undo_mirror_hide_add_and_reset(visitor):
    wrist, elbow = visitor.place_of("right wrist"), visitor.place_of("right elbow")
    visitor.dot("right elbow").press("Shift+ArrowUp")
    assert visitor.place_of("right elbow") == pytest.approx((elbow[0], elbow[1] - 0.05), abs=1e-3)
    assert visitor.place_of("right wrist") == pytest.approx((wrist[0], wrist[1] - 0.05), abs=1e-3)
    visitor.page.keyboard.press("Control+z")
    assert visitor.place_of("right wrist") == wrist

    visitor.press("Mirror")
    assert visitor.place_of("left wrist") == pytest.approx((1 - wrist[0], wrist[1]), abs=1e-3)
    visitor.dot("left wrist").click()
    visitor.page.click("#hide-joint")
    assert visitor.dot("left wrist").is_hidden()
    visitor.page.select_option("#add-joint", label="Left wrist")
    assert visitor.dot("left wrist").is_visible()
    assert visitor.place_of("left wrist")[1] > visitor.place_of("left elbow")[1]

    visitor.page.click("#reset")
    assert visitor.place_of("right wrist") == wrist
    visitor.press("Undo")
    assert visitor.place_of("right wrist") != wrist


def test_a_finger_drags_a_joint_on_a_dark_phone(visit, studio):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    visitor = visit(studio.address, **phone)
    visitor.press("Wave hello")
    assert visitor.place_of("right wrist")[1] < visitor.place_of("right elbow")[1]

    screen = visitor.page.context.new_cdp_session(visitor.page)
    for phase, places in (("Start", [visitor.place_of("left wrist")]), ("Move", [(0.9, 0.3)]), ("End", [])):
        points = [dict(zip("xy", visitor.on_screen(place), strict=True)) for place in places]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points})
    visitor.page.wait_for_function("parseFloat(document.querySelector('[aria-label=\"left wrist\"]').style.top) < 32")
    visitor.settle()
    assert redness(visitor.picture(), (0.9, 0.3)) > 15
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_top_from_a_photo_a_blend_and_a_colour(visitor, examples):
    own = colour_near(visitor.picture(), CHEST)
    visitor.give("top photo", examples / "friend.jpg")
    visitor.settle()
    borrowed = redness(visitor.picture(), CHEST)
    assert borrowed > 80 and redness(visitor.picture("[data-slot=upper] .new"), (0.5, 0.5)) > 80

    visitor.page.get_by_label("top blend").fill("50")
    visitor.settle()
    assert 20 < redness(visitor.picture(), CHEST) < borrowed - 20
    visitor.page.get_by_label("top colour").fill("#0000ff")
    visitor.settle()
    assert redness(visitor.picture(), CHEST) < -80
    visitor.press("Back to the original top")
    assert colour_near(visitor.picture(), CHEST) == pytest.approx(own, abs=1)


def test_bad_files_are_explained_in_place_and_lose_nothing(visitor, examples, tmp_path):
    visitor.drag("right wrist", RAISED)
    visitor.give("top photo", examples / "friend.jpg")
    visitor.settle()
    before = visitor.picture()

    for label, control in (("Your photo", "photo"), ("top photo", "upper"), ("top fabric", "upper")):
        visitor.give(label, {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"not a picture"})
        visitor.settle()
        assert visitor.note(control).startswith("notes.jpg: not a picture")
    visitor.give("A photo, stick figure or pose file", {"name": "pose.json", "mimeType": "text/json", "buffer": b"{"})
    visitor.give("bottom photo", examples / "dancer.jpg")
    visitor.settle()
    assert visitor.note("pose").startswith("pose.json: not valid JSON")
    assert visitor.note("lower").startswith("dancer.jpg: shows no bottom")

    huge = tmp_path / "<img src=x onerror=alert(1)>.jpg"
    huge.write_bytes(bytes(31 * 2**20))
    visitor.open(huge)
    assert visitor.note("photo") == f"{huge.name}: the file is over the limit of 30 MB"
    visitor.page.click("#advanced summary")
    visitor.page.get_by_label("Steps").fill("0")
    visitor.page.keyboard.press("Tab")
    assert visitor.note("settings") == "Steps must be a whole number from 1 to 50."

    visitor.press("Mirror")
    visitor.press("Undo")
    assert difference(visitor.picture(), before) == 0


def test_the_brush_corrects_the_parts_and_the_command_names_them(visitor, me, examples, tmp_path):
    name = "<b>it's me.jpg"
    visitor.open({"name": name, "mimeType": "image/jpeg", "buffer": (examples / "me.jpg").read_bytes()})
    visitor.press("Correct the parts")
    visitor.press("Bottom")
    visitor.stroke(CHEST, (CHEST[0], CHEST[1] + 0.03))
    visitor.settle()
    spot = round(CHEST[1] * me.image.height), round(CHEST[0] * me.image.width)
    assert me.parsing[spot] == Part.UPPER and np.asarray(visitor.picture("#tint"))[spot] == Part.LOWER

    visitor.page.click("#code summary")
    assert shlex.split(visitor.page.inner_text("#command"))[2:5] == [name, "--parsing", "parts.png"]
    assert read_parsing(visitor.download("It also needs parts.png", tmp_path), "drdm")[spot] == Part.LOWER
    visitor.press("Undo")
    assert np.asarray(visitor.picture("#tint"))[spot] == Part.UPPER


def test_comparing_variations_and_animation(visitor, tmp_path):
    visitor.press("Animate")
    assert "the same pose" in visitor.note("animation")
    visitor.page.click("#advanced summary")
    visitor.page.get_by_label("Steps").fill("1")
    visitor.drag("right wrist", RAISED)
    visitor.settle()
    for position, arm_is_raised in (("100", False), ("0", True)):
        visitor.page.get_by_label("Compare with the photo").fill(position)
        visitor.page.locator("#comparison").screenshot(path=tmp_path / "seen.png")
        assert (redness(Image.open(tmp_path / "seen.png"), RAISED) > 10) == arm_is_raised

    first = visitor.picture()
    visitor.press("Show four more")
    visitor.press("Variation 3")
    assert visitor.page.get_by_label("Seed").input_value() == "3" and difference(visitor.picture(), first) > 0

    visitor.press("Animate")
    film = Image.open(visitor.download("Download animation", tmp_path))
    assert redness(film, RAISED) < 5
    film.seek(film.n_frames // 2)
    assert redness(film, RAISED) > 10


def test_uploads_are_deleted_and_the_page_outlives_that_and_a_restart(visit, tiny, examples, tmp_path):
    tiny.save_pretrained(tmp_path / "model")
    options = "--model", tmp_path / "model", "--keep-seconds", 5, "--port", free_port()
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "TMPDIR": str(tmp_path)}

    def uploads():
        return list(tmp_path.glob("drdm-studio-*/*/me.jpg"))

    with running_studio(*options, environment=environment) as studio:
        visitor = visit(studio.address)
        visitor.open(examples / "me.jpg")
        for _ in range(PATIENCE * 10):
            if not uploads():
                break
            visitor.page.wait_for_timeout(100)
        assert list(tmp_path.glob("drdm-studio-*/*")) and not uploads()
        visitor.press("Waving")
        assert visitor.page.text_content("#progress") == "Ready"
        assert sum("/gradio_api/upload" in url for url in visitor.requested) > 1
    assert studio.process.returncode == 0 and not list(tmp_path.glob("drdm-studio-*"))

    visitor.page.click("#reset")
    visitor.page.locator(".dot:visible").first.press("ArrowDown")
    joints = visitor.page.evaluate(JOINT_PLACES)
    visitor.page.get_by_text("Connection to the server was lost").first.wait_for()
    with running_studio(*options, environment=environment):
        expect(visitor.page.locator("[data-note=photo]")).to_contain_text("choose it again")
        visitor.open(examples / "me.jpg")
        assert visitor.page.evaluate(JOINT_PLACES) == joints


def test_a_full_queue_and_a_reload_lose_nothing(visitor, examples):
    visitor.give("top photo", examples / "friend.jpg")
    visitor.settle()
    visitor.page.route("**/queue/join*", lambda route: route.fulfill(status=503, json={"detail": "full"}), times=1)
    visitor.drag("right wrist", RAISED)
    visitor.settle()
    assert "busy" in visitor.note("result")
    visitor.press("Try again")
    before = visitor.picture()
    assert redness(before, RAISED) > 10

    visitor.page.reload()
    visitor.page.wait_for_selector("#result[data-stage]")
    visitor.settle()
    assert difference(visitor.picture(), before) == 0
