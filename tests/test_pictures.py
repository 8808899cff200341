"""What the bundled weights draw, on rendered people."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from drdm_pipeline import Blend, Colour, InputError, Joint, NoPersonError, Part, Pose, Swatch
from drdm_pipeline.formats.labels import parsing_picture
from drdm_pipeline.people.anatomy import torso_length
from drdm_pipeline.people.masks import grown, shrunk
from drdm_pipeline.people.zones import BodyZones
from drdm_pipeline.rendering import PeopleRenderer

BODY = slice(1, 14)


def colour(image, mask):
    return np.asarray(image)[mask].mean(0)


def colour_of(person, part):
    return colour(person.image, person.parsing == part)


def near(person, joint, radius=0.04):
    return BodyZones(person.pose, person.image.size).strokes(radius, [person.pose.points[joint]] * 2)


def distance(first, second):
    return np.abs(np.subtract(first, second)).max()


def test_the_bundled_weights_beat_copying_the_source(draw):
    gains = []
    for source, target in PeopleRenderer().pairs(4, seed=5).image.permute(0, 1, 3, 4, 2).numpy():
        drawn, copied = (np.mean((np.asarray(each, float) - target) ** 2) for each in (draw(source, target), source))
        gains.append(10 * np.log10(copied / drawn))
    assert min(gains) > 0 and np.mean(gains) > 2


def test_a_new_pose_and_top_from_files(bundled, draw, examples, me, friend, dancer):
    result = bundled.annotate(draw(examples / "me.jpg", examples / "dancer.jpg", {"upper": examples / "friend.jpg"}))
    assert result.image.size == me.image.size
    assert distance(result.pose.points[BODY], dancer.pose.points[BODY]) < 0.2 * torso_length(dancer.pose)
    assert distance(colour_of(result, Part.UPPER), colour_of(friend, Part.UPPER)) < 12
    assert distance(colour_of(result, Part.LOWER), colour_of(me, Part.LOWER)) < 12


@pytest.mark.parametrize(
    ("size", "corner"), [((1800, 800), (1200, 20)), ((900, 900), (0, 130)), ((540, 2000), (6, 300))]
)
def test_a_person_is_found_anywhere_in_a_photo_of_any_shape(bundled, draw, me, friend, size, corner):
    photo = Image.new("RGB", size, me.image.getpixel((5, 5)))
    photo.paste(me.image, corner)
    person = bundled.annotate(photo)
    assert person.parsing.shape == size[::-1]
    assert distance(person.pose.points[BODY] - corner, me.pose.points[BODY]) < 0.15 * torso_length(me.pose)
    swapped = draw(person, None, {"upper": friend})
    assert swapped.size == size
    assert distance(colour(swapped, person.parsing == Part.UPPER), colour_of(friend, Part.UPPER)) < 20


@pytest.mark.parametrize("gap", [320, 135])
def test_the_largest_of_two_people_is_taken(bundled, me, friend, gap):
    photo = Image.new("RGB", (900, 768), (225, 225, 225))
    smaller = (422, 614)
    mask = Image.fromarray(me.parsing > 0)
    photo.paste(me.image.resize(smaller), (53 + gap, 130), mask.resize(smaller))
    photo.paste(friend.image, (0, 0), Image.fromarray(friend.parsing > 0))
    found, truth = bundled.annotate(photo).parsing > 0, np.pad(friend.parsing > 0, ((0, 0), (0, 372)))
    assert (found & truth).sum() / (found | truth).sum() > 0.85


def test_a_cropped_body_is_not_an_error(bundled, draw, me):
    top_half = me.image.crop((100, 50, 430, 380))
    assert not bundled.annotate(top_half).pose.seen[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].any()
    assert bundled.annotate(draw(top_half, "standing", height=512, width=352)).pose.seen[BODY].all()


def test_nobody_and_no_image_name_the_file(draw, me, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "wall.png")
    (tmp_path / "notes.jpg").write_text("not a picture")
    for call in ((tmp_path / "wall.png",), (me, tmp_path / "wall.png"), (me, None, {"upper": tmp_path / "wall.png"})):
        with pytest.raises(NoPersonError, match=r"wall\.png: found nobody"):
            draw(*call)
    with pytest.raises(InputError, match=r"notes\.jpg: .*(image|picture)"):
        draw(tmp_path / "notes.jpg")


@pytest.mark.parametrize("part", [Part.BACKGROUND, Part.FACE, Part.UPPER, Part.LOWER, Part.ARMS, Part.SHOES])
def test_a_swap_brings_that_part_and_keeps_the_photos_other_pixels(draw, me, friend, part):
    swapped = np.asarray(draw(me, None, {part.name.lower(): friend}))
    region = shrunk(me.parsing == part, 2)
    gap = distance(colour_of(me, part), colour_of(friend, part))
    assert distance(colour(swapped, region), colour_of(friend, part)) < 0.6 * gap
    assert not np.array_equal(swapped[region], np.asarray(me.image)[region])
    far = ~grown(me.parsing == part, 8 if part == Part.BACKGROUND else 80)  # the donor's may be longer
    assert far.any() and np.array_equal(swapped[far], np.asarray(me.image)[far])


def test_hair_keeps_its_own_length(bundled, draw, me, friend):
    def reach(person):
        return np.nonzero(person.parsing == Part.HAIR)[0].max() - person.pose.points[Joint.NECK, 1]

    cropped, grown_out = (
        bundled.annotate(draw(one, None, {"hair": other})) for one, other in ((me, friend), (friend, me))
    )
    assert max(reach(friend), reach(cropped)) < 0 < min(reach(me), reach(grown_out))


def test_skin_never_replaces_a_garment(draw, me, friend, dancer):
    swapped = draw(dancer, None, {"face": friend, "arms": friend, "legs": Colour("#402818")})
    dress = shrunk(dancer.parsing == Part.UPPER, 7)
    assert np.array_equal(np.asarray(swapped)[dress], np.asarray(dancer.image)[dress])
    assert distance(colour(swapped, shrunk(dancer.parsing == Part.LEGS, 2)), (64, 40, 24)) < 12


@pytest.mark.parametrize("skin", [Part.FACE, Part.ARMS, Part.LEGS])
def test_a_parsing_that_calls_clothes_skin_does_not_get_them_removed(draw, me, skin):
    mislabelled = replace(me, parsing=np.where(np.isin(me.parsing, (Part.UPPER, Part.LOWER)), skin, me.parsing))
    zones = BodyZones(me.pose, me.image.size)
    trunk = shrunk(zones.trunk & ~zones.arms_in_front & (me.parsing > 0), 12)
    result = draw(mislabelled, None, {skin.name: Colour("tan")})
    assert trunk.any() and np.array_equal(np.asarray(result)[trunk], np.asarray(me.image)[trunk])


def test_a_top_that_replaces_a_dress_brings_trousers_and_a_dress_covers_them(draw, me, friend, dancer):
    def thigh(person):
        return BodyZones(person.pose, person.image.size).strokes(0.05, [person.pose.points[[8, 8, 9]].mean(0)] * 2)

    in_trousers, in_a_dress = draw(dancer, None, {"upper": friend}), draw(me, None, {"upper": dancer})
    assert distance(colour(in_trousers, thigh(dancer)), colour_of(friend, Part.LOWER)) < 20
    assert np.asarray(in_a_dress)[thigh(me)].std(0).min() > 2 * np.asarray(me.image)[thigh(me)].std(0).min()  # dots


def flat_top(long_sleeves):
    sleeve = [(60, 520), (120, 545)] if long_sleeves else [(150, 190), (205, 255)]
    half = [(400, 130), (330, 80), (240, 105), *sleeve, (240, 250), (240, 620)]
    picture = Image.new("RGB", (800, 700), (238, 236, 232))
    ImageDraw.Draw(picture).polygon(half + [(800 - x, y) for x, y in half[::-1]], (30, 60, 160))
    return picture


@pytest.mark.parametrize("long_sleeves", [True, False])
def test_a_product_shot_is_worn_with_its_own_sleeves(draw, me, long_sleeves):
    worn = draw(me, None, {"upper": flat_top(long_sleeves)})
    assert distance(colour(worn, shrunk(me.parsing == Part.UPPER, 12)), (30, 60, 160)) < 15
    red, _, blue = colour(worn, near(me, Joint.RIGHT_ELBOW, 0.02))
    assert (blue > red) == long_sleeves


def test_a_product_top_over_a_dress_keeps_the_skirt(draw, dancer):
    skirt = shrunk(dancer.parsing == Part.UPPER, 8) & (BodyZones(dancer.pose, dancer.image.size).depth > 1.35)
    worn = draw(dancer, None, {"upper": flat_top(False)})
    assert skirt.any() and np.array_equal(np.asarray(worn)[skirt], np.asarray(dancer.image)[skirt])


def test_your_own_part_changes_nothing(draw, me):
    assert np.array_equal(draw(me, None, {"upper": me}), me.image)
    assert np.array_equal(draw(me), me.image)


def test_a_donor_who_lacks_the_part_is_named(draw, me, dancer):
    with pytest.raises(InputError, match=r"dancer\.jpg: shows no lower \(a dress counts as upper\)"):
        draw(me, None, {"lower": dancer})


def test_colours_swatches_and_blends(draw, me):
    top = shrunk(me.parsing == Part.UPPER, 5)
    plain = np.asarray(draw(me, None, {"upper": Colour((200, 40, 40))}))[top]
    assert distance(plain.mean(0), (200, 40, 40)) < 12 and plain.std(0).max() < 20  # the stripes are gone
    checks = Image.fromarray(np.uint8([[0, 255], [255, 0]])).resize((64, 64), Image.Resampling.NEAREST)
    assert np.asarray(draw(me, None, {"upper": Swatch(checks)}))[top].std(0).min() > 90
    blended = draw(me, None, {"upper": Blend(Colour((200, 40, 40)), Colour((40, 40, 200)), 0.25)})
    assert distance(colour(blended, top), (160, 40, 80)) < 12


def test_a_new_pose_keeps_the_backdrop_and_leaves_no_ghost(bundled, me):
    bands = np.repeat(np.uint8([[90, 140, 200], [200, 180, 120]] * 4), 96, 0)[:, None].repeat(528, 1)
    photo = Image.fromarray(np.where(grown(me.parsing > 0, 1)[..., None], me.image, bands))
    aside = Pose.named("standing").placed(0.5, (-50, 300), (528, 768))
    result = bundled(replace(me, image=photo), aside, return_invented=True)
    error = np.abs(np.asarray(result.images[0], float) - bands).max(2)[:, 165:]
    left, invented = (me.parsing > 0)[:, 165:], np.asarray(result.invented[0])[:, 165:]
    assert error[left].mean() < 6 and invented[left].min() > 200
    assert not error[~grown(left, 30)].any() and not invented[~grown(left, 30)].any()


def test_white_and_transparent_backdrops(draw, me):
    cut_out, on_white = np.asarray(draw(me, backdrop="transparent")), np.asarray(draw(me, "waving", backdrop="white"))
    inside, outside = shrunk(me.parsing > 0, 4), ~grown(me.parsing > 0, 4)
    assert (cut_out[inside, 3] == 255).all() and not cut_out[outside, 3].any()
    assert np.array_equal(cut_out[inside, :3], np.asarray(me.image)[inside])
    assert (cut_out[outside, :3] == 255).all()  # the scene is gone, not just hidden
    assert (on_white[:, -100:] == 255).all()


def test_the_invented_mask_tells_a_copied_front_from_a_guessed_back(bundled, me):
    turned = Pose(me.pose.keypoints * (-1, 1, 1) + (528, 0, 0), me.pose.canvas)
    front, back = bundled(me, [me.pose, turned], return_invented=True).invented
    chest = BodyZones(me.pose, me.image.size).core & (me.parsing == Part.UPPER)
    assert np.asarray(front)[chest].mean() < 40 and np.asarray(back)[chest[:, ::-1]].mean() > 200


def test_your_own_parsing_decides_what_is_changed(bundled, draw, me, tmp_path):
    corrected = np.where((me.parsing == Part.LOWER) & (np.arange(768)[:, None] > 550), Part.SHOES, me.parsing)
    parsing_picture(corrected).resize((264, 384), Image.Resampling.NEAREST).save(tmp_path / "map.png")
    person = bundled.annotate(me, parsing=tmp_path / "map.png", labels="drdm")
    assert colour(draw(person, None, {"shoes": Colour("red")}), shrunk(corrected == Part.SHOES, 6))[0] > 200
    with pytest.raises(InputError, match="name its label set"):
        bundled.annotate(me, parsing=tmp_path / "map.png")


def test_a_sequence_encodes_once_and_does_not_flicker(bundled, me):
    encodings = []
    with bundled.bsdb.register_forward_hook(lambda *_: encodings.append(1)):
        frames = [
            np.asarray(frame, float) for frame in bundled.animate(me, ["standing", "waving", "standing"], frames=5)
        ]
    assert len(frames) == 5 and len(encodings) == 1
    assert np.abs(frames[0] - frames[4]).mean() < 0.01
    assert np.abs(frames[0] - frames[2])[:300, :200].max() > 50  # the raised arm
    assert np.abs(frames[0] - frames[1])[450:].mean() < 1  # the legs
