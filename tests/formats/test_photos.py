import pickle
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, ImageCms, ImageOps
from PIL.PngImagePlugin import PngInfo

from drdm_pipeline import InputError
from drdm_pipeline.formats.photos import (
    SAVE_OPTIONS,
    check_picture_path,
    mark_generated,
    name_of,
    read_photo,
    write_picture,
)

MARK = b"digitalsourcetype/trainedAlgorithmicMedia"
QUARTERS = np.array([[(200, 30, 30), (30, 200, 30)], [(30, 30, 200), (220, 220, 220)]], np.uint8)
PIXELS = QUARTERS.repeat(16, axis=0).repeat(24, axis=1)


def assert_close(image, pixels, levels=4):
    assert image.mode == "RGB"
    assert np.asarray(image).shape[:2] == pixels.shape[:2]
    assert np.abs(np.asarray(image, float) - pixels).mean() <= levels


def exif_with(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = "Secretphone"
    exif[ExifTags.Base.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    return exif


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF"])
def test_formats_are_read_by_content(tmp_path, kind):
    Image.fromarray(PIXELS).save(tmp_path / "My Photo.JPG", kind, quality=95)
    assert_close(read_photo(tmp_path / "My Photo.JPG"), PIXELS, levels=6)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotation_is_applied_once(tmp_path, suffix, orientation):
    path, stored = tmp_path / f"photo{suffix}", Image.fromarray(PIXELS)
    stored.save(path, exif=exif_with(orientation).tobytes(), quality=95)
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored))
    with Image.open(path) as opened:
        for source in (path, opened, opened, read_photo(path), ImageOps.exif_transpose(opened)):
            assert_close(read_photo(source), upright, levels=6)


def test_heic_is_turned_once():
    # PIXELS, with orientation 6. The decoder that we depend on cannot write HEIC.
    path = Path(__file__).with_name("turned.heic")
    assert_close(read_photo(read_photo(path)), np.rot90(PIXELS, -1), levels=6)


@pytest.mark.parametrize("mode", ["CMYK", "P", "RGBA", "RGBa", "YCbCr", "HSV", "LAB", "L", "LA", "I", "F"])
def test_modes(mode):
    image = Image.fromarray(PIXELS)
    image = image.quantize() if mode == "P" else image.convert("RGBA" if mode == "RGBa" else "RGB").convert(mode)
    is_grey = mode in ("L", "LA", "I", "F")
    assert_close(read_photo(image), np.asarray(Image.fromarray(PIXELS).convert("L"))[..., None] if is_grey else PIXELS)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_sixteen_bit_grey_is_scaled(tmp_path, suffix):
    Image.fromarray(PIXELS[..., 0].astype(np.uint16) * 257).save(tmp_path / f"deep{suffix}")
    assert_close(read_photo(tmp_path / f"deep{suffix}"), PIXELS[..., :1], levels=0)


@pytest.mark.parametrize(("mode", "key"), [("RGBA", None), ("LA", None), ("P", 0), ("RGB", (0, 0, 0)), ("I;16", 0)])
def test_transparency_goes_onto_white(tmp_path, mode, key):
    Image.new(mode, (4, 4)).save(tmp_path / "clear.png", **({} if key is None else {"transparency": key}))
    assert read_photo(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)


def test_profiles_convert_to_srgb_once(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renamed = srgb.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    red_and_blue_swapped = renamed.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    for profile, expected in ((red_and_blue_swapped, PIXELS[..., ::-1]), (srgb, PIXELS), (b"damaged", PIXELS)):
        for mode in ("RGB", "RGBA"):
            Image.fromarray(PIXELS).convert(mode).save(tmp_path / "photo.png", icc_profile=profile)
            assert_close(read_photo(read_photo(tmp_path / "photo.png")), expected, levels=1)


def test_the_callers_image_is_neither_changed_nor_copied():
    image = Image.fromarray(PIXELS)
    assert read_photo(image).im is image.im
    image.info["exif"] = exif_with(6).tobytes()
    before = dict(image.info)
    read_photo(image), mark_generated(image)
    assert (image.info, type(image)) == (before, Image.Image)
    assert_close(image, PIXELS, levels=0)


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(arrays(np.uint8, st.tuples(st.integers(5, 9), st.integers(5, 9), st.sampled_from([1, 3]))))
def test_arrays_and_tensors_round_trip(pixels):
    tensor = torch.tensor(pixels).permute(2, 0, 1)
    for source in (pixels, pixels.squeeze(), pixels / 255, pixels.astype(int), tensor, tensor[None] / 255):
        assert_close(read_photo(source), pixels, levels=0)
    assert_close(read_photo((tensor / 255).bfloat16().requires_grad_()), pixels, levels=1)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (PIXELS.astype(float), "must lie in 0..1"),
        (PIXELS / 127.5 - 1, "must lie in 0..1"),
        (PIXELS * np.nan, "NaN"),
        (PIXELS.astype(int) * 9, "must lie in 0..255"),
        (PIXELS > 0, "not bool"),
        (np.stack([PIXELS, PIXELS]), "not one picture"),
        (np.zeros((0, 5, 3)), "not one picture"),
        (torch.zeros(1).expand(3, 20_000, 20_000), "100 megapixels"),
        (Image.new("RGB", (0, 0)), "no pixels"),
        (None, "not NoneType"),
    ],
)
def test_unusable_objects(source, cause):
    with pytest.raises(InputError, match=f"^the donor: .*{cause}"):
        read_photo(source, name="the donor")


@pytest.mark.parametrize("suffix", SAVE_OPTIONS)
def test_truncated_files(tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"cut{suffix}: .*damaged"):
        read_photo(path)


def test_files_that_are_not_pictures(tmp_path):
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "empty.jpg").touch()
    for name, cause in {"text.jpg": "not a picture", "empty.jpg": "empty", "gone.jpg": "no such", "": "folder"}.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_photo(tmp_path / name)
    with pytest.raises(InputError, match="not fetched"):
        read_photo("scheme://photo.jpg")


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_huge_pictures_are_refused_from_the_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(InputError, match="limit of 100 megapixels"):
        read_photo(path)


@pytest.mark.parametrize("suffix", SAVE_OPTIONS)
def test_results_are_marked_and_carry_nothing_from_the_source(tmp_path, suffix):
    Image.fromarray(PIXELS).save(tmp_path / "source.jpg", exif=exif_with(1), comment="Secret", xmp=b"Secret")
    marked, plain, unmarked = (tmp_path / "out" / f"{name}{suffix.upper()}" for name in "abc")
    with Image.open(tmp_path / "source.jpg") as source:
        write_picture(source, marked)
        mark_generated(source).save(plain)
        write_picture(mark_generated(source), unmarked, generated=False)
        assert_close(read_photo(marked), np.asarray(source))
    assert len(list(marked.parent.iterdir())) == 3
    for path in (marked, plain, unmarked):
        assert b"Secret" not in path.read_bytes()
        with Image.open(path) as written:
            assert ExifTags.Base.GPSInfo not in written.getexif()
            assert (MARK in written.info.get("xmp", b"")) == (path != unmarked)


def test_a_marked_image_keeps_the_users_own_text_and_survives_pickling(tmp_path):
    text = PngInfo()
    text.add_text("seed", "7")
    pickle.loads(pickle.dumps(mark_generated(Image.fromarray(PIXELS)))).save(tmp_path / "a.png", pnginfo=text)
    with Image.open(tmp_path / "a.png") as written:
        assert written.info["seed"] == "7" and MARK in written.info["xmp"]


def test_transparency_is_kept_where_the_format_has_it(tmp_path):
    for name in ("clear.png", "clear.jpg"):
        write_picture(Image.new("RGBA", (8, 8)), tmp_path / name)
        assert read_photo(tmp_path / name).getpixel((0, 0)) == (255, 255, 255)
    with Image.open(tmp_path / "clear.png") as written:
        assert written.mode == "RGBA"


def test_unwritable_paths(tmp_path):
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "file").touch()
    for name, cause in {"a.xyz": "must end in", "folder.png": "is a folder", "file/b/a.png": "not a folder"}.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            check_picture_path(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.webp").write_text("old")
    with pytest.raises(InputError, match="16,383"):
        write_picture(Image.new("RGB", (17_000, 1)), tmp_path / "a.webp")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_names():
    assert (name_of("./a b.jpg", "x"), name_of(PIXELS, "x")) == ("./a b.jpg", "x")


def test_reading_files_does_not_import_torch():
    code = "import sys, drdm_pipeline.formats.poses, drdm_pipeline.formats.labels; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_damaged_exif_does_not_cost_the_photo(tmp_path, suffix):
    Image.fromarray(PIXELS).save(tmp_path / f"photo{suffix}", exif=b"Exif\0\0not a table of tags", quality=95)
    assert_close(read_photo(tmp_path / f"photo{suffix}"), PIXELS, levels=6)
