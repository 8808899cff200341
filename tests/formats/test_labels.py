import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from drdm_pipeline import InputError, Part
from drdm_pipeline.formats.labels import parsing_picture, read_parsing
from drdm_pipeline.formats.photos import write_picture
from drdm_pipeline.people.parts import PART_COLOURS

# The part of each label, as one digit.
PARTS_OF = {
    "drdm": "01234567",
    "atr": "011234434772665503",
    "lip": "01152333743342556677",
    "cihp": "01152333742342556677",
    "adgan": "04142356",
    "deepfashion-multimodal": "033434412347012255752323",
}
FACE, DRESS, SKIN = 14, 4, 15


@pytest.mark.parametrize("labels", PARTS_OF)
@pytest.mark.parametrize("kind", ["palette", "grey", "rgb", "16-bit", "integers", "logits"])
def test_label_sets(tmp_path, labels, kind):
    expected = [int(digit) for digit in PARTS_OF[labels]]
    indices = np.tile(np.arange(len(expected), dtype=np.uint8), (2, 1))
    path = tmp_path / ("map.npy" if kind in ("integers", "logits") else "map.PNG")
    if path.suffix == ".npy":
        np.save(path, indices.astype(np.int64) if kind == "integers" else np.eye(len(expected))[indices] * 9 - 4)
    else:
        picture = Image.fromarray(indices.astype(np.uint16) if kind == "16-bit" else indices)
        if kind == "palette":
            picture.putpalette(range(255, 0, -1))
        (picture.convert("RGB") if kind == "rgb" else picture).save(path)
    parsing = read_parsing(path, labels)
    assert (parsing.dtype, parsing[0].tolist()) == (np.uint8, expected)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 7)))
def test_pictures_round_trip(tmp_path_factory, parsing):
    path, picture = tmp_path_factory.getbasetemp() / "parsing.png", parsing_picture(parsing)
    write_picture(picture, path)
    np.testing.assert_array_equal(read_parsing(path, "drdm"), parsing)
    np.testing.assert_array_equal(picture.convert("RGB"), np.array(PART_COLOURS)[parsing])


@pytest.mark.parametrize("posed", [False, True])
def test_skin_is_split(tmp_path, waving, posed):
    indices = np.zeros((300, 200), np.uint8)
    indices[15:50, 85:115] = FACE
    indices[68:170, 75:125] = DRESS
    indices[50:68, 92:108] = indices[75:145, 50:70] = indices[170:255, 70:90] = SKIN
    np.save(tmp_path / "map.npy", indices)
    parsing = read_parsing(tmp_path / "map.npy", "DeepFashion-MultiModal", waving if posed else None)
    assert parsing[[60, 140, 200], [100, 55, 80]].tolist() == [Part.FACE, Part.ARMS, Part.LEGS]


def test_a_pose_finds_a_hand_beside_the_face(tmp_path, waving):
    indices = np.zeros((600, 400), np.uint8)
    indices[40:100, 170:320] = FACE
    indices[90:120, 320:345] = SKIN
    np.save(tmp_path / "map.npy", indices)
    assert read_parsing(tmp_path / "map.npy", "deepfashion-multimodal", waving)[100, 335] == Part.ARMS


@pytest.mark.parametrize(
    ("array", "labels", "cause"),
    [
        (np.full((4, 4), 18), "atr", "label 18, but atr labels run from 0 to 17"),
        (np.full((4, 4), -1), "atr", "label -1"),
        (np.full((4, 4), 256), "atr", "label 256"),
        (np.full((4, 4), 1.5), "atr", "whole numbers"),
        (np.full((4, 4), np.nan), "atr", "NaN"),
        (np.zeros((4, 4, 20)), "atr", "18] of atr logits"),
        (np.array([{}]), "atr", "never loaded"),
        (np.zeros((4, 4)), "pascal", "unknown label set"),
    ],
)
def test_unusable_arrays(tmp_path, array, labels, cause):
    np.save(tmp_path / "map.npy", array)
    with pytest.raises(InputError, match=f"map.npy: .*{cause}"):
        read_parsing(tmp_path / "map.npy", labels)


@pytest.mark.parametrize(("name", "cause"), [("map.png", "colour picture"), ("map.jpg", "lossy")])
def test_pictures_that_lost_their_labels(tmp_path, name, cause):
    Image.new("RGB", (4, 4), (128, 0, 0)).save(tmp_path / name)
    with pytest.raises(InputError, match=cause):
        read_parsing(tmp_path / name, "lip")
