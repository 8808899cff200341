"""The geometry of filling holes, smoothing outlines and fitting a head."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from drdm_pipeline import Part, Pose
from drdm_pipeline.compositing.layers import silhouette
from drdm_pipeline.conditioning.heads import FACING, LANDMARKS, LEAST_COSINE, UNITS_PER_TORSO, with_stock_head
from drdm_pipeline.conditioning.inpainting import inpaint
from drdm_pipeline.people.framing import Window
from drdm_pipeline.people.joints import HEAD
from drdm_pipeline.people.masks import grown, pixel_centres, shrunk
from drdm_pipeline.people.zones import BodyZones

sides = st.integers(1, 120)


@given(sides, sides, st.floats(1, 200), st.floats(0, 1), st.integers(0, 99))
def test_a_fill_takes_nothing_from_its_hole(width, height, patch_side, share, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8) * np.uint8([0, 1, 1])
    hole = np.zeros((height, width), bool)
    hole[:, : int(share * width / 2)] = True
    pixels[hole] = 255, 0, 0
    filled = inpaint(pixels, hole, ~hole, patch_side)
    assert filled.shape == pixels.shape and filled.dtype == np.uint8
    assert min(width, height) < 20 or patch_side > 40 or not hole.any() or filled[hole][:, 0].mean() < 10


@given(st.integers(8, 24), st.integers(60, 140))
def test_level_lines_run_on_sharply_through_a_hole(period, left):
    x, y = pixel_centres((200, 260)).transpose(2, 0, 1)
    wall = np.repeat(np.where(y % period < period / 2, 40, 200).astype(np.uint8)[..., None], 3, 2)
    hole = (x > left) & (x < left + 50) & (y > 30)
    filled = inpaint(wall * ~hole[..., None], hole, ~hole, 24)
    assert np.abs(filled[hole] - wall[hole].astype(int)).mean() < 12


@given(st.floats(0, np.pi), st.floats(2.5, 12), st.integers(1, 5))
def test_a_silhouette_keeps_even_a_thin_limb(angle, radius, zoom):
    window = Window(0, 0, 1, (64, 64))

    def limb(scale):
        return np.abs((pixel_centres((64 * scale,) * 2) / scale - 32) @ [np.cos(angle), np.sin(angle)]) < radius

    opacity = silhouette(limb(1), window, window.refined(zoom))
    assert opacity[shrunk(limb(zoom), 1.8 * zoom)].min() > 0.8 and opacity[~grown(limb(zoom), 1.8 * zoom)].max() < 0.3


@given(st.sampled_from([0, 30, 60, 90, 120]), st.sampled_from([-1, 1]), st.floats(-0.2, 0.2))
def test_a_head_is_fitted_to_the_joints_that_it_would_show(turn, side, tilt):
    sine, cosine = np.sin(np.radians(side * turn)), np.cos(np.radians(turn))
    keypoints = Pose.named("standing").placed(0.3, (0, 0), None).keypoints
    unit = BodyZones(Pose(keypoints), (160, 230)).torso / UNITS_PER_TORSO * np.exp(1j * tilt)
    points = 80 + 50j + unit * (LANDMARKS @ [cosine, -1j, sine])
    keypoints[list(HEAD)] = np.column_stack([points.real, points.imag, FACING @ [-sine, 0, cosine] > LEAST_COSINE])
    zones = BodyZones(Pose(keypoints), (160, 230))
    _, head = with_stock_head(zones.head * np.uint8(Part.FACE), zones)
    assert abs(head.turn - side * turn) <= 15 and abs(head.centre - (80 + 50j)) < 0.3 * abs(unit)
