"""Where a look at a photo spends the backbone's work: on the person, and on a sample of the scene round them."""

from typing import NamedTuple

import numpy as np
import torch

from ..models.annotator import TOKEN_STRIDE, AnnotatorOutput, TokenChoice
from ..people.framing import Window
from ..people.masks import grown, spread
from ..people.resampling import reproject

FAINT_CHANCE = 0.05  # of being a person; a rough look is unsure of hands and hems
MARGIN, OVERRUN = 4, 6  # pixels of the next look: as a radius, and as an area
SCENE_STEP = 3  # tokens between the scene's samples; with none, the backbone loses its context and the parsing suffers


class Focus(NamedTuple):
    """Where an earlier look, through `window`, saw anything of anyone."""

    mask: np.ndarray
    window: Window

    @classmethod
    def of(cls, output: AnnotatorOutput, window: Window) -> "Focus":
        return cls(output.parsing[0].softmax(0)[0].numpy() < 1 - FAINT_CHANCE, window)

    def _needed(self, window: Window) -> np.ndarray:
        """A mask of the tokens of a look through `window`."""
        body = grown(reproject(self.mask.view(np.uint8), self.window, window), MARGIN)
        return body.reshape(len(body) // TOKEN_STRIDE, TOKEN_STRIDE, -1, TOKEN_STRIDE).max((1, 3))

    def is_overrun_by(self, body: np.ndarray, window: Window) -> bool:
        """Whether a look through `window` found a `body` that runs up to what it skipped, and so may go on there."""
        skipped = ~self._needed(window).repeat(TOKEN_STRIDE, 0).repeat(TOKEN_STRIDE, 1)
        return bool((body & grown(skipped, 1)).sum() > OVERRUN)

    def tokens_in(self, window: Window) -> TokenChoice | None:
        """For a look through `window`; None where it needs them all."""
        needed = self._needed(window)
        samples = np.zeros_like(needed)
        samples[SCENE_STEP // 2 :: SCENE_STEP, SCENE_STEP // 2 :: SCENE_STEP] = True
        samples &= ~needed
        if not samples.any():
            return None
        computed = needed | samples
        places = computed.cumsum().reshape(computed.shape) - 1
        stand_ins = np.where(needed, places, spread(places, samples))
        return TokenChoice(torch.from_numpy(np.flatnonzero(computed)), torch.from_numpy(stand_ins.ravel()))
