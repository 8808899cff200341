import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from mock_hub import MockHub

from drdm_pipeline import DRDMPipeline

ROOT = Path(__file__).parents[1]

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core, as do the programs that it starts
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def hub(tmp_path_factory):
    server = MockHub({**os.environ, "PYTHONPATH": str(ROOT)}, tmp_path_factory.mktemp("hub_home"))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def bundled():
    """Shared by all tests, so none may change it."""
    pipe = DRDMPipeline.from_pretrained()
    pipe.set_progress_bar_config(disable=True)
    return pipe


@pytest.fixture(scope="session")
def me(bundled, examples):
    return bundled.annotate(examples / "me.jpg")


@pytest.fixture(scope="session")
def friend(bundled, examples):
    return bundled.annotate(examples / "friend.jpg")


@pytest.fixture(scope="session")
def dancer(bundled, examples):
    return bundled.annotate(examples / "dancer.jpg")


@pytest.fixture
def draw(bundled):
    return lambda *inputs, **options: bundled(*inputs, generator=torch.Generator().manual_seed(0), **options).images[0]


@pytest.fixture
def tiny():
    """A fresh tiny pipeline in which every weight matters: an untrained one's residual branches are all zero."""
    torch.manual_seed(0)
    pipe = DRDMPipeline.from_preset("tiny")
    pipe.set_progress_bar_config(disable=True)
    for network in (pipe.bsdb, pipe.unet):
        for parameter in network.parameters():
            if not parameter.any():
                torch.nn.init.normal_(parameter, std=0.02)
    return pipe
