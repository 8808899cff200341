"""Where a look at a photo spends the backbone's work: on the person, and on a sample of the scene round them."""

from typing import NamedTuple

import numpy as np
import torch

from ..models.annotator import TOKEN_STRIDE, AnnotatorOutput, TokenChoice
from ..people.framing import Window
from ..people.masks import grown, spread
from ..people.resampling import reproject

FAINT_CHANCE = 0.2  # of being a person; a rough look is unsure of hands and hems
MARGIN = 4  # pixels of the next look
SCENE_STEP = 3  # tokens between the scene's samples; with none, the backbone loses its context and the parsing suffers


class Focus(NamedTuple):
    """Where an earlier look, through `window`, saw anything of anyone."""

    mask: np.ndarray
    window: Window

    @classmethod
    def of(cls, output: AnnotatorOutput, window: Window) -> "Focus":
        return cls(output.parsing[0].softmax(0)[0].numpy() < 1 - FAINT_CHANCE, window)

    def tokens_in(self, window: Window) -> TokenChoice | None:
        """For a look through `window`; None where it needs them all."""
        body = grown(reproject(self.mask.view(np.uint8), self.window, window), MARGIN)
        needed = body.reshape(len(body) // TOKEN_STRIDE, TOKEN_STRIDE, -1, TOKEN_STRIDE).any((1, 3))
        samples = np.zeros_like(needed)
        samples[SCENE_STEP // 2 :: SCENE_STEP, SCENE_STEP // 2 :: SCENE_STEP] = True
        samples &= ~needed
        if not samples.any():
            return None
        computed = needed | samples
        places = computed.cumsum().reshape(computed.shape) - 1
        stand_ins = np.where(needed, places, spread(places, samples))
        return TokenChoice(torch.from_numpy(np.flatnonzero(computed)), torch.from_numpy(stand_ins.ravel()))
