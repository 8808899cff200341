"""`drdm prepare`: annotate photos once, for training."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..training.options import COUNT, FRACTION
from .common import add_model_arguments, load_pipeline

HELP = "annotate photos once, into a dataset for train_drdm.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", metavar="PHOTOS", help="a folder of photos or outfits, a pairs.csv, or DeepFashion")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DATASET", help="the folder to write")
    parser.add_argument("--hub", action="store_true", help="PHOTOS is the id of a dataset on the Hub")
    parser.add_argument("--unpaired", action="store_true", help="take each photo alone, whatever folder it is in")
    parser.add_argument("--test-fraction", type=FRACTION, help="share of outfits to hold out (default: 0.1)")
    parser.add_argument("--resolution", type=COUNT, help="shrink larger people to this many pixels (default: 512)")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..training.data.hub import list_dataset
    from ..training.data.layouts import list_photos
    from ..training.data.prepare import prepare
    from ..training.data.store import Store

    photos = Path(args.photos)
    if Store(photos).exists():
        raise InputError(f"{photos}: is already a prepared dataset")
    if photos.resolve() == args.output.resolve():
        raise InputError(f"{photos}: the dataset needs a folder of its own")
    listing = list_dataset(args.photos) if args.hub else list_photos(photos, unpaired=args.unpaired, ignore=args.output)
    given = {name: value for name in ("test_fraction", "resolution") if (value := getattr(args, name)) is not None}
    print(prepare(listing, args.output, load_pipeline(args), **given))
    return 0
