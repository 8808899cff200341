"""Fetching other people's networks: as plain weights, or not at all."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from accelerate.utils import patch_environment

from ...errors import InputError


class NoWeightsError(InputError):
    """A metric's network cannot be had. No other stands in for it."""


@contextmanager
def fetching(network: str) -> Iterator[None]:
    """torch.hub and torch-fidelity ask for full unpickling, and only torch's own switch overrules them."""
    try:
        with patch_environment(torch_force_weights_only_load=1), redirect_stdout(sys.stderr):
            yield
    except ModuleNotFoundError as error:
        raise NoWeightsError(f'{network} needs the "perceptual" extra: pip install ".[perceptual]"') from error
    except pickle.UnpicklingError as error:
        raise NoWeightsError(f"the file of {network} holds more than weights, or is damaged") from error
    except (OSError, RuntimeError, EOFError) as error:
        raise NoWeightsError(f"cannot get the weights of {network}: {' '.join(str(error).split())}") from error
