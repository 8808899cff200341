"""Losses and contact sheets: to the trackers, and to `OUTPUT_DIR/logs`."""

from collections.abc import Mapping
from pathlib import Path

import torch
from accelerate import Accelerator
from PIL import Image

from ..formats.photos import write_picture
from ..outputs import as_pixels
from .data.batch import Batch
from .learner import Learner

LOGS = "logs"
VALIDATION_SEED = 0  # the same noise every time, so that losses and sheets compare


class Reporter:
    """For the main process. `held_out` is the one batch that it validates on."""

    def __init__(self, accelerator: Accelerator, output_dir: Path, held_out: Batch | None) -> None:
        self._accelerator, self._folder, self._held_out = accelerator, output_dir / LOGS, held_out
        accelerator.init_trackers(LOGS)

    def log(self, group: str, values: Mapping[str, float], step: int) -> None:
        self._accelerator.log({f"{group}/{name}": value for name, value in values.items()}, step)

    @torch.no_grad()
    def validate(self, learner: Learner, step: int) -> None:
        if self._held_out is None:
            return
        with learner.averaged(), self._accelerator.autocast():
            losses = learner.objective(learner.example(self._held_out, VALIDATION_SEED))
            rows = learner.objective.sheet(self._held_out, torch.Generator().manual_seed(VALIDATION_SEED))
        self.log("validation", {name: float(loss) for name, loss in losses.items()}, step)
        sheet = torch.cat([torch.cat(list(row.float()), 2) for row in rows], 1)
        pixels = as_pixels(sheet[None].nan_to_num())
        write_picture(Image.fromarray(pixels[0]), self._folder / f"validation-{step}.png")
        # Sheets show the user's photos, so they go to no tracker that leaves the machine.
        for tracker in self._accelerator.trackers:
            if tracker.name == "tensorboard":
                tracker.writer.add_image("validation/sheet", pixels[0], step, dataformats="HWC")
