"""How the annotator is aimed at a photo, and what is made of the joints that it finds."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from drdm_pipeline import Joint, NoPersonError, Pose
from drdm_pipeline.conditioning.focus import Focus
from drdm_pipeline.models.annotator import TOKEN_STRIDE, TokenChoice
from drdm_pipeline.people.anatomy import with_likely_knees
from drdm_pipeline.people.framing import Window
from drdm_pipeline.people.masks import bridged
from drdm_pipeline.people.named_poses import POSE_NAMES
from drdm_pipeline.people.resampling import reproject_labels

GLANCE, LOOK = Window(0, 0, 2.2, (80, 120)), Window(5, 8, 0.9, (176, 256))


@given(st.integers(5, 50), st.integers(5, 60), st.integers(1, 25), st.integers(1, 55))
def test_a_look_computes_all_of_the_person_and_the_scene_borrows_only_from_the_scene(left, top, width, height):
    mask = np.zeros(GLANCE.size[::-1], bool)
    mask[top : top + height, left : left + width] = True
    choice = Focus(mask, GLANCE).tokens_in(LOOK)
    on_person = reproject_labels(mask, GLANCE, LOOK).reshape(32, TOKEN_STRIDE, 22, TOKEN_STRIDE).any((1, 3)).ravel()
    origins, numbers = choice.computed[choice.stand_ins].numpy(), np.arange(len(on_person))
    assert np.array_equal(origins[on_person], numbers[on_person]) and not on_person[origins[~on_person]].any()
    assert len(choice.computed) < 0.6 * len(on_person)


def test_choosing_every_token_changes_nothing_and_a_choice_binds_no_other_thread(tiny):
    image, count = torch.rand(1, 3, 64, 48), 48
    encoder, others = tiny.image_encoder, []

    def features(choice=None):
        return tiny.annotator.backbone_features(encoder, image, choice)

    def look_meanwhile(*_):
        watching.remove()
        with ThreadPoolExecutor(1) as pool:
            others.append(pool.submit(features).result())

    whole = features()
    assert torch.equal(features(TokenChoice(torch.arange(count), torch.arange(count))), whole)
    watching = encoder.encoder.layer[0].register_forward_pre_hook(look_meanwhile)
    few = features(TokenChoice(torch.tensor([3, 9]), torch.arange(count) % 2))
    assert len(few.flatten(2).unique(dim=2).mT[0]) == 2 and torch.allclose(others[0], whole, atol=1e-5)


def test_a_person_is_annotated_with_fewer_tokens_than_one_whole_look(bundled, me):
    counts, first_layer = [], bundled.image_encoder.encoder.layer[0]
    with first_layer.register_forward_pre_hook(lambda _, inputs: counts.append(inputs[0].shape[1])):
        bundled.annotate(me.image)
    assert len(counts) == 2 and sum(counts) < 0.85 * 22 * 32


@pytest.mark.parametrize(
    ("degrees", "advice"), [(90, "a quarter turn clockwise"), (180, "half a turn"), (270, "anticlockwise")]
)
def test_a_photo_on_its_side_is_refused_with_the_way_to_turn_it(bundled, me, tmp_path, degrees, advice):
    me.image.rotate(degrees, expand=True).save(tmp_path / "side.jpg")
    with pytest.raises(NoPersonError, match=rf"side\.jpg: the person is not upright: .*{advice}"):
        bundled.annotate(tmp_path / "side.jpg")


def test_someone_who_leans_is_found_and_someone_who_lies_in_a_background_stays(bundled, draw, me):
    assert bundled.annotate(me.image.rotate(30, Image.Resampling.BICUBIC, fillcolor="white")).pose.seen.sum() > 14
    scene = me.image.rotate(90, expand=True)
    result = draw(me, None, {"background": scene}, width=scene.width, height=scene.height)
    sides = np.abs(np.arange(scene.width) - scene.width / 2) > 0.25 * scene.width
    assert np.array_equal(np.asarray(result)[:, sides], np.asarray(scene)[:, sides])


@given(st.sampled_from([0.05, 0.3, 0.75]), st.floats(-20, 20))
def test_a_knee_that_a_straight_leg_cannot_have_goes_half_way_down(share, aside):
    pose = Pose.named("standing")
    hip, knee, ankle = pose.points[[Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE]]
    found = with_likely_knees(pose.with_joint("left_knee", hip + share * (ankle - hip) + (aside, 0)))
    assert np.allclose(found.points[Joint.LEFT_KNEE], knee, atol=5)


def test_bent_and_seated_knees_stay():
    seated = Pose.named("standing")
    for joint in (Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE):
        seated = seated.with_joint(joint, seated.points[joint] - (0, 110))
    for pose in (seated, *map(Pose.named, POSE_NAMES)):
        assert np.array_equal(with_likely_knees(pose).keypoints, pose.keypoints)


@given(st.integers(1, 6), st.floats(2, 20))
def test_a_shape_is_not_bridged_to_the_pictures_edge(gap, radius):
    mask = np.zeros((60, 60), bool)
    mask[gap:40, 10:50] = True
    assert np.array_equal(bridged(mask, radius), mask)


@given(st.integers(0, 60))
def test_a_body_that_runs_on_past_the_glances_is_noticed(missed):
    mask, window = np.zeros((256, 176), bool), Window(0, 0, 1, (176, 256))
    mask[80:240, 60:110] = True
    body = mask.copy()
    body[80 - missed : 80, 70:80] = True
    assert Focus(mask, window).is_overrun_by(body, window) == (missed >= 8)
