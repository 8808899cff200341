import datasets
import pytest
import torch
from PIL import Image

import train_drdm
from drdm_pipeline import DRDMPipeline
from drdm_pipeline.rendering import PeopleRenderer
from drdm_pipeline.training.data.layouts import list_photos
from drdm_pipeline.training.data.prepare import prepare


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path_factory.mktemp("datasets"))
        patch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
        patch.setenv("ACCELERATE_USE_CPU", "true")  # a GPU is not exact to the bit
        yield


@pytest.fixture(scope="session")
def people():
    return PeopleRenderer(size=(176, 256)).pairs(4, seed=5)


@pytest.fixture(scope="session")
def portrait(people):
    """`portrait(outfit, view)` is a PIL image; given a path, it is also saved there."""

    def portrait(outfit, view, path=None):
        image = Image.fromarray(people.image[outfit, view].permute(1, 2, 0).numpy())
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            image.save(path)
        return image

    return portrait


@pytest.fixture(scope="session")
def annotator():
    """A pipeline that annotates fast, and takes every picture for a person."""
    torch.manual_seed(0)
    return DRDMPipeline.from_preset("tiny")


@pytest.fixture
def outfits(portrait, tmp_path):
    """A folder with four outfits, two photos each."""
    for outfit in range(4):
        for view in range(2):
            portrait(outfit, view, tmp_path / "holiday" / f"anna{outfit}" / f"{view}.png")
    return tmp_path / "holiday"


@pytest.fixture
def dataset(outfits, annotator, tmp_path):
    prepare(list_photos(outfits), tmp_path / "dataset", annotator, test_fraction=0.25)
    return tmp_path / "dataset"


@pytest.fixture(scope="session")
def quick():
    """Options for the cheapest run. Later ones override them."""
    return ["--preset", "tiny", "--train_batch_size", "2", "--validation_steps", "0", "--report_to", "none"]


@pytest.fixture(scope="session")
def train(quick):
    """Runs the script in this process, and returns its output folder."""

    def train(output_dir, steps, *options):
        limit = ["--max_train_steps", steps] if steps else []
        train_drdm.main([str(word) for word in (*quick, "--output_dir", output_dir, *limit, *options)])
        return output_dir

    return train
