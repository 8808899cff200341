"""What a new pose keeps of the photo, with the bundled weights."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from drdm_pipeline import Colour, DRDMPipeline, InputError, Joint, Part, Person, Pose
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


def test_a_belt_goes_on_round_the_back(draw, friend):
    zones = BodyZones(friend.pose, friend.image.size)
    belt = (friend.parsing == Part.UPPER) & (np.abs(zones.depth - 0.7) < 0.04) & (np.abs(zones.across) < 0.36)
    belted = replace(friend, image=Image.fromarray(np.where(belt[..., None], np.uint8(INK), friend.image)))
    assert near_colour(draw(belted, from_behind(friend)), INK)[shrunk(belt & zones.core, 3)[:, ::-1]].mean() > 0.9


def test_hair_that_no_photo_shows_has_the_photos_colour(draw, me):
    brown, hair = (50, 30, 15), me.parsing == Part.HAIR
    pixels = np.array(me.image)
    pixels[hair], pixels[shrunk(hair, 3)] = 180, brown  # its rim is half backdrop
    person = replace(me, image=Image.fromarray(pixels))
    crown = shrunk(BodyZones(from_behind(me), me.image.size).head & hair[:, ::-1], 4)
    assert np.abs(np.median(np.asarray(draw(person, from_behind(me)))[crown], 0) - brown).max() < 14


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


def test_lettering_in_a_patterns_own_colours_stays_off_the_back(draw, me):
    zones, image = BodyZones(me.pose, me.image.size), me.image.copy()
    (x, y), reach = (0.6 * zones.neck + 0.4 * zones.hips).tolist(), 0.17 * zones.torso
    cloth = np.asarray(me.image)[zones.core & (me.parsing == Part.UPPER)]
    dark, light = (tuple(np.percentile(cloth, share, axis=0).astype(int).tolist()) for share in (15, 85))
    pen = ImageDraw.Draw(image)
    pen.rectangle((x - reach, y - reach, x + reach, y + reach), light)
    pen.text((x, y), "HI", dark, anchor="mm", font_size=1.6 * reach, stroke_width=2)
    label = ImageOps.mirror(image.crop((x - reach, y - reach, x + reach, y + reach)))
    back = draw(replace(me, image=image), from_behind(me))
    assert cv2.matchTemplate(np.asarray(back), np.asarray(label), cv2.TM_CCOEFF_NORMED).max() < 0.6


@pytest.mark.parametrize("skin", [(90, 55, 40), (235, 195, 170)])
def test_a_hidden_hand_is_drawn_with_fingers_in_the_persons_colour(draw, friend, skin):
    zones = BodyZones(friend.pose, friend.image.size)
    hands = grown(zones.hands, 8) & (friend.parsing == Part.ARMS)
    bare = np.isin(friend.parsing, (Part.ARMS, Part.FACE))
    image = Image.fromarray(np.where(bare[..., None], np.uint8(skin), friend.image))
    person = replace(friend, image=image, parsing=np.where(hands, Part.BACKGROUND, friend.parsing))
    pose = Pose(Pose.named("waving").keypoints, person.image.size)
    result = np.asarray(draw(person, pose, backdrop="transparent", height=1536))
    x, y = (2 * pose.points[Joint.RIGHT_WRIST]).astype(int)
    hand = result[y - 130 : y - 20, x - 110 : x + 80]
    solid = hand[..., 3] > 127
    assert (np.diff(solid.astype(int), axis=1) == 1).sum(1).max() >= 4
    assert np.abs(np.median(hand[solid, :3], axis=0) - skin).max() < 20


def test_the_back_of_a_head_has_strands_only_if_the_hair_has(draw, dancer):
    hair, x = dancer.parsing == Part.HAIR, np.arange(dancer.image.width)

    def streaks(contrast):
        colour = np.uint8((0, 150, 0)) * (1 + contrast * np.sin(x / 2))[:, None]
        image = Image.fromarray(np.where(hair[..., None], colour.astype(np.uint8), dancer.image))
        back = np.asarray(draw(replace(dancer, image=image), from_behind(dancer)), float)
        return np.abs(np.diff(back[..., 1]))[shrunk(back[:, 1:, 1] > 2 * back[:, 1:, 0], 5)].mean()

    assert streaks(0.4) > 2 * streaks(0)


def test_a_half_length_photo_stays_so_in_a_gesture(bundled, draw, friend):
    half = bundled.annotate(friend.image.crop((0, 0, 528, 470)))
    gesture, walking = (
        np.asarray(draw(half, name, backdrop="transparent"))[..., 3] for name in ("hands-on-hips", "walking")
    )
    assert gesture[-1].any() and not walking[-1].any()
    assert 0.75 < (gesture > 127).sum() / (half.parsing > 0).sum() < 1.25


def test_a_face_that_no_photo_shows_is_ready_made_only_if_the_pipeline_retouches(bundled, me, my_back, tmp_path):
    DRDMPipeline(**bundled.components).save_pretrained(tmp_path)
    face = shrunk(BodyZones(me.pose, me.image.size).head & (me.parsing == Part.FACE), 4)

    def features(pipe):
        result = pipe(my_back, me.pose, return_invented=True)
        assert np.asarray(result.invented[0])[face].mean() > 200
        return np.abs(cv2.Laplacian(np.asarray(result.images[0].convert("L")), cv2.CV_32F))[face].mean()

    assert bundled.config.retouch
    assert features(bundled) > 1.5 * features(DRDMPipeline.from_pretrained(tmp_path))
