"""From the data options to what a run trains and validates on."""

from argparse import Namespace
from dataclasses import dataclass

from accelerate import Accelerator

from ..errors import InputError
from ..people.framing import Size
from ..pipeline import DRDMPipeline
from ..rendering import PeopleRenderer
from .card import DataSource
from .data.batch import Batch
from .data.hub import list_dataset
from .data.layouts import list_photos
from .data.listing import TEST, TRAIN, Listing
from .data.photographed import PhotographedPairs
from .data.prepare import prepare
from .data.rendered import as_batch
from .data.store import Store
from .data.stream import Stream
from .recipes import Recipe
from .seeds import seed_of

PREPARED = "prepared"
VALIDATION_PAIRS = 8


@dataclass(frozen=True)
class Data:
    stream: Stream
    held_out: Batch | None
    sources: list[DataSource]


def find_photos(options: Namespace) -> Listing | Store | None:
    """The real photos that the options name, checked but not annotated."""
    if options.dataset_name:
        columns = options.source_column, options.target_column
        return list_dataset(options.dataset_name, options.dataset_config_name, columns)
    if not options.train_data_dir:
        return None
    store = Store(options.train_data_dir)
    if store.exists():
        return store
    return list_photos(options.train_data_dir, unpaired=options.unpaired, ignore=options.output_dir)


def summary(photos: Listing | Store | None) -> str:
    if isinstance(photos, Store):
        return f"{len(photos.pairs(TRAIN) or ())} prepared training pairs"
    return f"{len(photos.pairs)} pairs of {len(photos.photos)} photos, to be annotated" if photos else "rendered people"


def prepared(photos: Listing | Store, options: Namespace, pipe: DRDMPipeline, accelerator: Accelerator) -> Store:
    if isinstance(photos, Store):
        return photos
    store = Store(options.output_dir / PREPARED)
    if accelerator.is_main_process:
        print(prepare(photos, store.folder, pipe))
    accelerator.wait_for_everyone()
    return store


def open_data(store: Store | None, options: Namespace, size: Size, recipe: Recipe, accelerator: Accelerator) -> Data:
    sources = [DataSource("rendered")] if store is None or options.rendered_fraction else []
    photos = tests = None
    if store:
        training, testing = store.pairs(TRAIN), store.pairs(TEST)
        if training is None:
            raise InputError(f"{store.folder}: has no training pairs")
        photos = PhotographedPairs(store, training, size, options.seed)
        tests = PhotographedPairs(store, testing or training, size, seed=0)
        manifest = store.manifest()
        sources.append(DataSource(manifest.origin, manifest.hub_id, len(photos)))
        if testing is None and options.validation_steps:
            accelerator.print("no outfit is held out, so validation shows training pairs")

    held_out, device = None, accelerator.device
    if options.validation_steps and accelerator.is_main_process:
        if tests:
            held_out = Batch.joined([tests[index] for index in range(min(VALIDATION_PAIRS, len(tests)))]).to(device)
        else:
            renderer = PeopleRenderer(device, size, recipe.variety)
            held_out = as_batch(renderer.pairs(VALIDATION_PAIRS, seed_of("validation")))
    rank, processes = accelerator.process_index, accelerator.num_processes
    real_fraction = 1 - options.rendered_fraction
    stream = Stream(size, recipe.train_batch_size, options.seed, photos, real_fraction, rank, processes, recipe.variety)
    return Data(stream, held_out, sources)
