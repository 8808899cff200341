import numpy as np

from drdm_pipeline.evaluation.metrics.base import Picture, Scores
from drdm_pipeline.evaluation.metrics.judge import JudgedMetric
from drdm_pipeline.people.anatomy import torso_length
from drdm_pipeline.people.pose import Pose

MISSED = 1.0  # torso lengths


def joint_error(found: Pose | None, wanted: Pose) -> float:
    """A joint that is not found counts as much as the worst placed one, so drawing nothing never pays."""
    if found is None:
        return MISSED
    distances = np.linalg.norm(found.points - wanted.points, axis=1) / torso_length(wanted)
    return float(np.where(found.seen, distances.clip(max=MISSED), MISSED)[wanted.seen].mean())


class PoseError(JudgedMetric):
    """The mean distance of the reference's joints from the prediction's, in torso lengths, each at most 1."""

    def score(self, prediction: Picture, reference: Picture) -> Scores:
        wanted = self.person_in(reference)
        if wanted is None or torso_length(wanted.pose) <= 0:
            return {}
        found = self.person_in(prediction)
        return {self.name: joint_error(found.pose if found else None, wanted.pose)}
