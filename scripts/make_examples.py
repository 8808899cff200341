"""Render the photos in examples/. They show nobody real."""

import argparse
from pathlib import Path

from PIL import Image

from drdm_pipeline.rendering import PeopleRenderer

SIZE = (528, 768)
JPEG_QUALITY = 92

# (seed, which view of the pair). Any change to the renderer's draws, other than its extras, changes whom these show.
EXAMPLES = {
    "me": (66518, 1),  # relaxed, in a striped T-shirt and jeans
    "dancer": (124510, 0),  # arms out, in a dotted dress
    "friend": (70073, 0),  # in a red T-shirt
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output_dir", type=Path, default=Path(__file__).resolve().parents[1] / "examples")
    folder = parser.parse_args().output_dir
    folder.mkdir(parents=True, exist_ok=True)
    renderer = PeopleRenderer(size=SIZE)
    for name, (seed, view) in EXAMPLES.items():
        pixels = renderer.pairs(1, seed).image[0, view].permute(1, 2, 0).numpy()
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=JPEG_QUALITY, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
