import json

import pytest

from drdm_pipeline import Pose

POINTS = [
    (200, 70), (198, 130), (150, 132), (120, 205), (95, 275), (246, 128), (295, 175), (330, 115), (170, 290),
    (150, 400), (160, 520), (228, 292), (262, 395), (250, 515), (186, 55), (215, 54), (167, 64), (235, 62),
]  # fmt: skip


@pytest.fixture(scope="session")
def waving():
    """Asymmetric, so that a left-right mix-up shows."""
    return Pose([(x, y, 1) for x, y in POINTS], (400, 600))


@pytest.fixture
def json_file(tmp_path):
    def write(document):
        path = tmp_path / "my pose.JSON"
        path.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
        return path

    return write
