"""What a new pose keeps of the photo, with the bundled weights."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from drdm_pipeline import Colour, InputError, Joint, Part, Person, Pose
from drdm_pipeline.people.joints import HEAD
from drdm_pipeline.people.masks import grown, shrunk
from drdm_pipeline.people.zones import BodyZones

INK, BACK_CLOTH = (255, 0, 255), (0, 255, 0)


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.mean((np.asarray(first, float) - np.asarray(second)) ** 2), 1e-6))


def near_colour(image, colour):
    return np.abs(np.asarray(image, float) - colour).max(2) < 70


def from_behind(person):
    keypoints = person.pose.keypoints * (-1, 1, 1) + (person.image.width, 0, 0)
    keypoints[list(HEAD[:3])] = 0
    return Pose(keypoints, person.image.size)


def with_print(person):
    image, zones = person.image.copy(), BodyZones(person.pose, person.image.size)
    centre = tuple(0.6 * zones.neck + 0.4 * zones.hips)
    ImageDraw.Draw(image).text(centre, "CLUB", INK, anchor="mm", font_size=0.17 * zones.torso, stroke_width=1)
    return replace(person, image=image)


@pytest.mark.parametrize("who", ["me", "friend", "dancer"])
def test_a_person_in_their_own_pose_comes_back(request, draw, who):
    person = request.getfixturevalue(who)
    assert psnr(draw(person, person.pose), person.image) > 32


def test_a_person_who_steps_aside_keeps_their_pixels_and_outline(draw, dancer):
    moved = np.roll(draw(dancer, dancer.pose.placed(1, (17, 0), dancer.image.size), backdrop="transparent"), -17, 1)
    body = dancer.parsing > 0
    assert psnr(moved[shrunk(body, 2), :3], np.asarray(dancer.image)[shrunk(body, 2)]) > 32
    assert moved[shrunk(body, 3), 3].mean() > 254 and moved[~grown(body, 2), 3].mean() < 0.5


def test_lettering_and_the_scene_stay_while_an_arm_moves(draw, friend):
    person, shoulder = with_print(friend), friend.pose.points[Joint.LEFT_SHOULDER]
    pose = friend.pose.with_joint("left_elbow", np.add(shoulder, (85, 45))).with_joint(
        "left_wrist", np.add(shoulder, (120, -30))
    )
    result, photo = np.asarray(draw(person, pose)), np.asarray(person.image)
    letters = grown(near_colour(photo, INK), 3)
    assert letters.sum() > 500 and psnr(result[letters], photo[letters]) > 30
    assert psnr(result[600:], photo[600:]) > 40
    x, y = pose.points[Joint.LEFT_WRIST].astype(int)
    assert np.abs(result[y, x] - photo[y, x].astype(int)).max() > 20


@pytest.mark.parametrize("who", ["me", "friend"])  # in stripes, and plain
def test_a_chest_print_never_appears_on_the_back(request, draw, who):
    plain = request.getfixturevalue(who)
    person = with_print(plain)
    assert near_colour(draw(person, "standing"), INK).sum() > 100
    assert not near_colour(draw(person, from_behind(person)), INK).any()
    assert not near_colour(draw(plain, from_behind(plain), {"upper": person}), INK).any()


@pytest.fixture
def my_back(me):
    pixels = np.where((me.parsing == Part.UPPER)[..., None], np.uint8(BACK_CLOTH), me.image)
    return Person(ImageOps.mirror(Image.fromarray(pixels)), me.parsing[:, ::-1], from_behind(me))


def test_each_side_comes_from_the_view_that_shows_it(bundled, draw, me, my_back):
    chest = BodyZones(me.pose, me.image.size).core & (me.parsing == Part.UPPER)
    result = bundled(me, [me.pose, my_back.pose], views=[my_back], return_invented=True)
    front, back = (near_colour(image, BACK_CLOTH) for image in result.images)
    assert not front[chest].any() and back[chest[:, ::-1]].mean() > 0.98
    assert np.asarray(result.invented[1])[chest[:, ::-1]].mean() < 10
    dyed = draw(me, my_back.pose, {"upper": Colour("navy")}, views=[my_back])
    assert near_colour(dyed, (0, 0, 128))[chest[:, ::-1]].mean() > 0.98
    *_, last = bundled.animate(me, my_back.pose, views=[my_back], frames=2)
    assert near_colour(last, BACK_CLOTH)[chest[:, ::-1]].mean() > 0.98


def test_a_view_fills_in_what_an_arm_hid(draw, friend):
    zones = BodyZones(friend.pose, friend.image.size)
    wrist = 0.55 * zones.neck + 0.45 * zones.hips
    pose = friend.pose.with_joint("left_wrist", wrist)
    arm = zones.strokes(0.09, [pose.points[Joint.LEFT_ELBOW], wrist])
    hidden = Person(friend.image, np.where(arm, Part.ARMS, friend.parsing), pose)
    inked = replace(friend, image=Image.fromarray(np.where(arm[..., None], np.uint8(INK), friend.image)))
    spot = shrunk(arm, 8) & zones.core
    assert not near_colour(draw(hidden, friend.pose), INK).any()
    assert near_colour(draw(hidden, friend.pose, views=[inked]), INK)[spot].mean() > 0.7


def test_views_are_a_short_list_for_one_photo(bundled, me, friend):
    with pytest.raises(InputError, match="views belong to one photo"):
        bundled([me, friend], "walking", views=[me])
    for views in ("back.jpg", [me] * 9):
        with pytest.raises(InputError, match="a list of at most 8"):
            bundled(me, "walking", views=views)
