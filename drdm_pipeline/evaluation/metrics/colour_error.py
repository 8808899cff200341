import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from drdm_pipeline.evaluation.metrics.base import Picture, Scores
from drdm_pipeline.evaluation.metrics.judge import JudgedMetric
from drdm_pipeline.people.parts import Part

SMALLEST_PART = 0.002  # of the picture


def part_errors(predicted: np.ndarray, real: np.ndarray, parsing: np.ndarray) -> dict[Part, float]:
    """Medians, so that a part drawn a little out of place is not charged for the backdrop."""
    masks = {part: parsing == part for part in Part if part != Part.BACKGROUND}
    return {
        part: float(deltaE_ciede2000(*(np.median(rgb2lab(pixels[mask]), 0) for pixels in (predicted, real))))
        for part, mask in masks.items()
        if mask.mean() >= SMALLEST_PART
    }


class ColourError(JudgedMetric):
    """CIEDE2000 between both pictures' median colours inside each of the reference's parts, and its mean over parts."""

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        person = self.person_in(reference)
        errors = part_errors(prediction.pixels, reference.pixels, person.parsing) if person else {}
        by_part = {f"{self.name}/{part.name.lower()}": error for part, error in errors.items()}
        return {self.name: float(np.mean(list(errors.values()))), **by_part} if errors else {}
