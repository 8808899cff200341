"""Donors' parts as overlays: their geometry, and what the bundled weights make of them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import Colour, Part, Person, Pose
from drdm_pipeline.conditioning.crowd import without_scraps
from drdm_pipeline.conditioning.dresses import with_whole_garments
from drdm_pipeline.conditioning.dressing import dressed
from drdm_pipeline.conditioning.hips import with_own_hips
from drdm_pipeline.conditioning.loose_ends import with_loose_ends
from drdm_pipeline.conditioning.motion import Moved
from drdm_pipeline.conditioning.necks import bare_neck
from drdm_pipeline.conditioning.openings import neck_opening
from drdm_pipeline.conditioning.outfit import dress
from drdm_pipeline.conditioning.source import Source
from drdm_pipeline.conditioning.tailoring import COVERING, tailored
from drdm_pipeline.conditioning.uncovering import painted_out
from drdm_pipeline.errors import InputError
from drdm_pipeline.people.framing import fit_pose
from drdm_pipeline.people.joints import LEG_CHAINS
from drdm_pipeline.people.masks import grown, is_any, joined_to, shrunk
from drdm_pipeline.people.parts import GARMENTS, PART_COLOURS
from drdm_pipeline.people.resampling import seen_along, whole
from drdm_pipeline.people.rig import ARMS
from drdm_pipeline.people.zones import COLLAR, BodyZones

SIZE = (176, 256)
NEW, OLD = (255, 0, 255), (0, 255, 0)
POSES = ["standing", "arms-open", "walking", "waving"]
CUT = [Part.UPPER, Part.LOWER, Part.SHOES, Part.HAIR]


def near_colour(image, colour, tolerance=70):
    return np.abs(np.asarray(image, float)[..., :3] - colour).max(2) < tolerance


def wearing(person, mask, part, colour):
    """With `mask` added to that `part`, and all of it in one colour."""
    parsing = np.where(mask, part, person.parsing)
    pixels = np.where((parsing == part)[..., None], np.uint8(colour), person.image)
    return replace(person, image=Image.fromarray(pixels), parsing=parsing)


def zones_of(person):
    return BodyZones(person.pose, person.image.size)


@cache
def zones_in(name):
    return BodyZones(fit_pose(Pose.named(name), SIZE), SIZE)


def band(zones, half_width, top, bottom):
    return (np.abs(zones.across) < half_width) & (zones.depth > top) & (zones.depth < bottom)


def figure(zones, girth=0.3, hem=1.0, hair=0.0):
    """A layout in a top, a skirt and shoes, whose hair hangs down to a depth."""
    layout = np.uint8(Part.LEGS) * zones.legs(0.08)
    layout[zones.strokes(0.1, *([zones.points[ankle] + (0, 0.1 * zones.torso)] * 2 for *_, ankle in LEG_CHAINS))] = (
        Part.SHOES
    )
    layout[zones.arms(0.07)] = Part.ARMS
    layout[band(zones, girth, 0, 1.7)] = Part.LOWER
    layout[band(zones, girth, 0, hem) | zones.yoke & (zones.depth < 0.3)] = Part.UPPER
    layout[band(zones, 0.25, -0.65, hair) & ~band(zones, 0.1, -0.2, 2)] = Part.HAIR
    layout[zones.throat & (zones.depth < 0) | band(zones, 0.13, -0.5, -0.2)] = Part.FACE
    return layout


def source_of(layout, pose):
    person = Person(Image.fromarray(np.array(PART_COLOURS, np.uint8)[layout]), layout, pose)
    return Source(person, whole(SIZE), torch.device("cpu"))


def swapped(wearer, donor, part):
    outfit = dress(wearer, {part: donor.person}, lambda person, _: person)
    moved = [Moved.in_place(outfit.sources[0].parsing), *[Moved.in_place(donor.parsing)] * len(outfit.sources[1:])]
    return dressed(outfit, moved, wearer.figure.rig, keeps_pose=True, with_overlays=True)


@given(st.integers(0, 2**32 - 1))
def test_the_pieces_that_hold_a_seed_are_those_that_it_floods(seed):
    mask, seeds = np.random.default_rng(seed).random((2, 20, 20)) < [[[0.35]], [[0.02]]]
    flooded = mask & seeds
    while ((wider := grown(flooded, 1.5) & mask) != flooded).any():
        flooded = wider
    assert np.array_equal(joined_to(mask, seeds), flooded)


@given(st.sampled_from(POSES), st.floats(0.24, 0.4), st.floats(0, COVERING - 0.08), st.floats(0.85, 0.97))
def test_a_top_is_let_out_and_down_to_cover_the_waist(name, girth, wider, hem):
    zones = zones_in(name)
    donor, wearer = (each * (each != Part.ARMS) for each in (figure(zones, girth, hem), figure(zones, girth + wider)))
    fitted = seen_along(tailored(whole(SIZE).centres, donor, wearer, Part.UPPER, zones), donor) == Part.UPPER
    assert fitted[band(zones, girth + wider - 0.05, 0.8, 0.98)].all()
    assert not fitted[(zones.depth > 1.1) | (np.abs(zones.across) > girth + wider + 0.06) & (zones.depth > 0.5)].any()


@settings(max_examples=30)
@given(
    st.sampled_from(POSES), st.sampled_from(CUT), st.integers(0, 2**32 - 1), st.floats(-0.3, 0.7), st.floats(0.3, 1.2)
)
def test_no_torn_overlay_bares_the_body(name, part, seed, hair, hem):
    zones = zones_in(name)
    tears = np.random.default_rng(seed).integers(-40, 8, (32, 22)).repeat(8, 0).repeat(8, 1)
    donor = figure(zones, hem=hem)
    donor = np.where((tears >= 0) & (donor > 0), tears, donor).astype(np.uint8)
    layout, _ = swapped(source_of(figure(zones, hair=hair), zones.pose), source_of(donor, zones.pose), part)
    private = zones.core & ~zones.arms_in_front & (zones.depth > 0.2)
    assert is_any(layout[private], (*GARMENTS, Part.HAIR)).all()


@given(st.sampled_from(POSES), st.floats(0.1, 0.22), st.floats(0.1, 0.2))
def test_a_low_neckline_is_drawn_up_with_its_own_hem(name, depth, half_width):
    zones = zones_in(name)
    wearer, donor = (each * (each != Part.ARMS) for each in (figure(zones), figure(zones)))
    scoop = np.hypot(zones.across / half_width, zones.depth.clip(0) / depth) < 1
    donor[scoop & (donor == Part.UPPER)] = Part.FACE
    fitted = seen_along(tailored(whole(SIZE).centres, donor, wearer, Part.UPPER, zones), donor)
    assert (fitted[band(zones, 0.2, COLLAR + 0.03, 0.8)] == Part.UPPER).all()
    assert (fitted[band(zones, 0.04, -0.1, 0)] == Part.FACE).all()


@given(st.sampled_from(POSES), st.floats(0.17, 0.3), st.floats(-0.3, -0.15))
def test_the_neck_out_of_a_scarf_widens_steadily_into_the_shoulders(name, half_width, top):
    zones = zones_in(name)
    wearer = figure(zones, hair=-0.4)
    wearer[band(zones, half_width, top, 0.1)] = Part.UPPER
    neck = bare_neck(wearer, source_of(wearer, zones.pose).figure.rig)
    assert (
        neck[band(zones, 0.08, top, 0)].all()
        and not neck[(np.abs(zones.across) > 0.19) & band(zones, 1, -0.4, -0.2)].any()
    )
    assert (np.diff((neck & band(zones, 1, -0.4, 0)).sum(1)[band(zones, 1, -0.38, -0.02).any(1)]) >= -1).all()


@given(st.sampled_from(POSES), st.floats(0.42, 0.55), st.floats(1.1, 1.3))
def test_hips_that_a_wide_jacket_hid_are_as_wide_as_the_skirt_below(name, half_width, hem):
    zones = zones_in(name)
    before = figure(zones)
    jacket = band(zones, half_width, 0.4, hem)
    before[jacket] = Part.UPPER
    after = with_own_hips(np.where(jacket & (zones.depth > 0.8), np.uint8(Part.LOWER), before), before, zones)
    assert (after[band(zones, 0.24, 0.82, 1.6)] == Part.LOWER).all()
    assert not (after == Part.LOWER)[np.abs(zones.across) > 0.36].any()


@pytest.mark.parametrize("tights", [Part.LEGS, Part.SHOES])
def test_trousers_take_neither_the_flare_of_an_old_skirt_nor_tights_for_boots(tights):
    zones = zones_in("arms-open")
    wearer, donor = figure(zones), figure(zones, girth=0.42)
    wearer[wearer == Part.LEGS], wearer[band(zones, 0.48, 1, 1.7)] = tights, Part.LOWER
    donor[(zones.depth > 1.3) & (zones.depth < 2.6)] = Part.BACKGROUND
    donor[zones.legs(0.09) & (zones.depth < 2.6) & (zones.depth > 1)] = Part.LOWER
    layout, _ = swapped(source_of(wearer, zones.pose), source_of(donor, zones.pose), Part.LOWER)
    assert (layout[zones.legs(0.04) & band(zones, 1, 1.1, 2.3)] == Part.LOWER).all()
    assert not (layout == Part.LOWER)[(np.abs(zones.across) > 0.4) & (zones.depth > 1.05)].any()


def test_trousers_under_a_long_coat_are_swapped_without_cutting_the_coat():
    zones = zones_in("standing")
    dress = figure(zones, hem=1.7)
    dress[band(zones, 0.3, 1, 2.2)] = Part.UPPER
    coat = np.where(dress == Part.LEGS, np.uint8(Part.LOWER), dress)
    assert source_of(dress, zones.pose).wears_dress
    donor = np.where(figure(zones) == Part.LEGS, np.uint8(Part.LOWER), figure(zones))
    layout, _ = swapped(source_of(coat, zones.pose), source_of(donor, zones.pose), Part.LOWER)
    assert (layout[shrunk(coat == Part.UPPER, 2)] == Part.UPPER).all()


def test_a_skirt_from_someone_in_thigh_boots_leaves_legs_under_it():
    zones = zones_in("standing")
    wearer, donor = figure(zones), figure(zones)
    shins = wearer == Part.LEGS
    wearer[shins], donor[shins] = Part.LOWER, Part.SHOES
    layout, overlays = swapped(source_of(wearer, zones.pose), source_of(donor, zones.pose), Part.LOWER)
    assert overlays and (layout[shins & (zones.depth > 1.9)] == Part.LEGS).mean() > 0.9


def test_a_bag_beside_a_dress_does_not_pass_for_trousers():
    zones = zones_in("standing")
    donor = figure(zones, hem=1.7)
    donor[band(zones, 0.7, 1.3, 1.7) & (zones.across > 0.4)] = Part.LOWER
    with pytest.raises(InputError, match="a dress counts as upper"):
        swapped(source_of(figure(zones), zones.pose), source_of(donor, zones.pose), Part.LOWER)


def test_a_chest_that_only_hair_covered_is_clothed():
    zones = zones_in("arms-open")
    wearer, donor = figure(zones, hair=0.6), figure(zones, hair=-0.3)
    wearer[(wearer == Part.UPPER) & (zones.depth < 0.7)] = Part.FACE
    layout, overlays = swapped(source_of(wearer, zones.pose), source_of(donor, zones.pose), Part.HAIR)
    hidden = shrunk(wearer == Part.HAIR, 2) & zones.core & (zones.depth > 0.2)
    assert overlays and hidden.any() and is_any(layout[hidden], GARMENTS).all()


@settings(max_examples=30)
@given(st.sampled_from(CUT), st.integers(0, 2**32 - 1), st.sampled_from([2, 10, 80]), st.booleans())
def test_any_heap_of_joints_gives_finite_overlays(part, seed, scatter, is_donors):
    zones, random = zones_in("standing"), np.random.default_rng(seed)
    keypoints = np.column_stack([zones.points + random.normal(0, scatter, (18, 2)), random.random(18) > 0.15])
    sources = [source_of(figure(zones), pose) for pose in (zones.pose, Pose(keypoints, SIZE))]
    wearer, donor = sources if is_donors else sources[::-1]
    if Source.framing(donor.person, SIZE, donor.device).shows(part):
        layout, overlays = swapped(wearer, donor, part)
        assert layout.dtype == np.uint8 and all(np.isfinite(each.points).all() and each.room.any() for each in overlays)


def test_a_photo_without_its_arms_is_patched_only_once():
    source = source_of(figure(zones_in("standing")), zones_in("standing").pose)
    assert source.without(ARMS[:1]).without(ARMS) is source.without(ARMS)


def test_a_patch_of_one_garment_is_not_taken_for_the_other():
    zones = zones_in("arms-open")
    truth = figure(zones)
    pixels, patch = np.array(PART_COLOURS, np.uint8)[truth], (zones.depth > 1.35) & (zones.across > 0)
    wavering = np.where(patch & (truth == Part.LOWER), np.uint8(Part.UPPER), truth)
    assert np.array_equal(with_whole_garments(pixels, wavering, zones), truth)
    assert np.array_equal(with_whole_garments(pixels, truth, zones), truth)

    coat = np.where((zones.across > 0.1) & (truth == Part.LOWER), np.uint8(Part.UPPER), truth)
    assert np.array_equal(with_whole_garments(np.array(PART_COLOURS, np.uint8)[coat], coat, zones), coat)


@pytest.mark.parametrize(("shared", "is_dress"), [(0.64, False), (0.8, True)])
def test_a_skirt_joins_the_top_only_if_most_of_their_colours_match(shared, is_dress):
    zones = zones_in("arms-open")
    truth = figure(zones)
    is_other = (truth == Part.LOWER) & (np.random.default_rng(0).random(truth.shape) > shared)
    found = with_whole_garments(np.where(is_other[..., None], np.uint8(NEW), np.uint8(OLD)), truth, zones)
    assert (found == Part.LOWER).any() != is_dress


def test_a_print_is_not_hair_but_a_lock_is():
    zones = zones_in("arms-open")
    truth = figure(zones, hair=0.4)
    wrong = np.where(band(zones, 0.08, 0.5, 0.7), np.uint8(Part.HAIR), truth)
    assert np.array_equal(with_loose_ends(np.array(PART_COLOURS, np.uint8)[truth], wrong, zones), truth)


def test_a_scrap_of_the_scene_is_no_part_of_the_person_but_a_loose_shoe_or_bag_is():
    zones = zones_in("standing")
    truth, beside = figure(zones) * ~band(zones, 1, 2.2, 2.3), band(zones, 0.9, 1.9, 2.1) & (zones.across > 0.7)
    wrong = np.where(beside, np.uint8(Part.LOWER), truth)
    assert beside.any() and np.array_equal(without_scraps(wrong, np.zeros_like(beside), zones), truth)
    assert np.array_equal(without_scraps(wrong, beside, zones), wrong)


def test_hair_comes_off_both_halves_of_a_top_that_is_open_down_the_front():
    zones = zones_in("arms-open")
    layout = figure(zones, hair=0.4)
    layout[band(zones, 0.09, -0.1, 1.0)] = Part.FACE
    found = source_of(layout, zones.pose).with_hair_off_top.parsing
    assert (found[band(zones, 0.25, 0.15, 0.35) & ~band(zones, 0.21, 0, 1)] == Part.UPPER).all()


@given(st.floats(-0.04, 0.04), st.floats(0.6, 1.2), st.sampled_from([-1, 1]))
def test_a_neckline_goes_on_under_hair_as_on_its_other_side(off_centre, slope, side):
    zones = zones_in("standing")
    half_width = np.minimum((0.3 - zones.depth) * slope, 0.2)
    vee = (np.abs(zones.across - off_centre) < half_width) & (zones.depth > -0.2)
    layout = np.where(vee, Part.FACE, np.where(band(zones, 0.4, -0.2, 1), Part.UPPER, Part.BACKGROUND))
    hair = band(zones, 0.35, -0.2, 0.12) & (side * zones.across > 0.07)
    opening = neck_opening(np.where(hair, Part.HAIR, layout).astype(np.uint8), zones)
    assert opening.off_centre == pytest.approx(off_centre, abs=0.015)
    assert opening.mask[hair & shrunk(vee, 2)].all() and not opening.mask[hair & ~grown(vee, 2)].any()


@pytest.mark.parametrize("lean", [-0.07, 0.07])
def test_a_collar_goes_to_the_neck_and_leaves_the_shoulders_at_the_arms(lean):
    zones = zones_in("standing")
    donor, layout = (figure(zones, hair=-0.5) * ~zones.arms(0.07) for _ in range(2))
    above = zones.depth < -0.05
    layout[above] = np.roll(layout, round(lean * zones.torso), 1)[above]
    pixels = whole(SIZE).centres
    shifts = (pixels - tailored(pixels, donor, layout, Part.UPPER, zones)).real / zones.torso
    collar, shoulders = band(zones, 0.1, -0.1, 0), band(zones, 0.4, -0.05, 0.05) & (np.abs(zones.across) > 0.34)
    assert shifts[collar].mean() == pytest.approx(lean, abs=0.025) and np.abs(shifts[shoulders]).max() < 0.03


def test_a_pendant_is_not_repeated_where_cloth_is_patched():
    random = np.random.default_rng(0)
    pixels = random.integers(90, 130, (120, 120, 1), np.uint8).repeat(3, 2)
    pixels[57:63, 8::24], pixels[57:63, 9::24] = NEW, NEW
    hidden = np.zeros((120, 120), bool)
    hidden[:56] = True
    patched = painted_out(pixels, np.full(hidden.shape, Part.UPPER, np.uint8), hidden, 100)[hidden]
    assert patched.std() > 3 and np.ptp(patched, axis=1).max() < 15


@pytest.mark.parametrize("moves", [False, True])
def test_hair_that_is_taller_than_the_wearers_keeps_its_outline(draw, friend, moves):
    zones = zones_of(friend)
    crown = zones.depth[friend.parsing == Part.HAIR].min()
    bun = band(zones, 0.06, crown - 0.25, crown + 0.1)
    donor = wearing(friend, bun, Part.HAIR, NEW)
    shown = near_colour(draw(friend, friend.pose if moves else None, {"hair": donor}), NEW)
    assert shown[shrunk(bun, 4)].mean() > 0.9 and not shown[zones.depth < crown - 0.29].any()


@pytest.mark.parametrize("moves", [False, True])
def test_a_top_keeps_the_outline_of_its_hem(draw, friend, moves):
    zones = zones_of(friend)
    tab = band(zones, 0.03, 0.8, 1.55)
    donor = wearing(friend, tab, Part.UPPER, NEW)
    shown = near_colour(draw(friend, friend.pose if moves else None, {"upper": donor}), NEW)
    below, tab = zones.depth > 1.35, tab & (zones.depth > 1.35)
    assert shown[shrunk(tab, 3)].mean() > 0.9 and shown[below].sum() < 1.2 * tab.sum()


def test_a_donors_hair_stays_off_their_top(bundled, friend, me):
    donor = wearing(wearing(me, False, Part.UPPER, NEW), False, Part.HAIR, OLD)
    result = bundled(friend, parts={"upper": donor}, return_invented=True)
    chest = band(zones_of(friend), 0.22, 0.2, 0.6)
    assert near_colour(result.images[0], OLD, 100).sum() < 5  # of some thousands in their photo
    assert near_colour(result.images[0], NEW)[chest].mean() > 0.98
    assert np.asarray(result.invented[0])[chest].max() > 200 > 20 > np.median(np.asarray(result.invented[0])[chest])


def test_short_hair_replaces_all_of_long_hair_and_spares_the_eyes(draw, friend, me):
    wearer, zones = wearing(me, False, Part.HAIR, OLD), zones_of(me)
    short = wearing(friend, zones_of(friend).head & (zones_of(friend).depth < -0.5), Part.HAIR, NEW)
    image = draw(wearer, None, {"hair": short})
    assert not near_colour(image, OLD, 100)[~grown(zones.eyes, 4)].any()
    assert near_colour(image, NEW).sum() > 0.02 * zones.torso**2
    eyes = shrunk(zones.eyes & (me.parsing == Part.FACE), 4)
    assert eyes.any() and np.abs(np.asarray(image, int) - wearer.image)[eyes].mean() < 12


def test_boots_keep_their_shafts_and_stand_on_the_ground(draw, friend):
    zones = zones_of(friend)
    shafts = zones.strokes(
        0.11, *([zones.points[ankle], zones.points[[knee, ankle]].mean(0)] for _, knee, ankle in LEG_CHAINS)
    )
    donor = wearing(friend, shafts & (friend.parsing > 0), Part.SHOES, NEW)
    wearer = wearing(friend, False, Part.SHOES, OLD)
    wearer = replace(
        wearer, parsing=np.where((wearer.parsing == Part.LOWER) & (zones.depth > 1.7), Part.LEGS, wearer.parsing)
    )
    image, boots = draw(wearer, None, {"shoes": donor}), donor.parsing == Part.SHOES
    shown = near_colour(image, NEW)
    assert not near_colour(image, OLD).any() and (shown & boots).sum() > 0.7 * (shown | boots).sum()
    assert np.array_equal(np.asarray(image)[zones.depth < 1.6], np.asarray(wearer.image)[zones.depth < 1.6])


def test_a_neck_that_a_top_bares_is_of_the_wearers_skin(draw, friend, me):
    zones, tan = zones_of(friend), (200, 140, 100)
    collar = band(zones, 0.12, -0.2, 0.1)
    wearer = wearing(wearing(friend, collar, Part.UPPER, OLD), False, Part.FACE, tan)
    image = draw(wearer, None, {"upper": me})
    assert not near_colour(image, OLD)[zones.depth < 0.5].any()
    assert near_colour(image, tan, 40)[band(zones, 0.05, -0.15, -0.05)].all()


@pytest.mark.parametrize("moves", [False, True])
def test_uncovered_hips_lose_the_shadow_of_the_old_hem(bundled, friend, moves):
    zones, cloth = zones_of(friend), (90, 160, 230)
    wearer = wearing(wearing(friend, False, Part.LOWER, cloth), band(zones, 0.36, 0.5, 1.25), Part.UPPER, OLD)
    shaded = (wearer.parsing == Part.LOWER) & (zones.depth < 1.3)
    wearer = replace(wearer, image=Image.fromarray(np.where(shaded[..., None], np.uint8(20), wearer.image)))
    cropped = np.where((friend.parsing == Part.UPPER) & (zones.depth > 0.8), np.uint8(Part.LOWER), friend.parsing)
    pose = friend.pose if moves else None
    result = bundled(wearer, pose, {"upper": replace(friend, parsing=cropped)}, return_invented=True)
    hips = band(zones, 0.2, 0.95, 1.3) & shrunk(friend.parsing > 0, 8)
    assert near_colour(result.images[0], cloth, 45)[hips].mean() > 0.98
    assert np.median(np.asarray(result.invented[0])[hips]) > 200


def test_a_changed_part_leaves_no_rim_in_a_new_pose(draw, me):
    wearer = wearing(me, False, Part.UPPER, OLD)
    image = draw(wearer, me.pose.placed(1, (17, 0), me.image.size), {"upper": Colour(NEW)})
    above_ground = zones_of(me).depth < 2  # the grey of a shadow is as near as that
    assert near_colour(image, OLD, 130)[above_ground].sum() < 0.002 * (me.parsing == Part.UPPER).sum()
