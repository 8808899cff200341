"""The room that donors' parts take on a body. A window that cut them off would smear them outwards."""

from collections.abc import Mapping

import numpy as np

from ..people.anatomy import completed, head_centre, torso_length
from ..people.framing import Box, Window
from ..people.joints import Joint
from ..people.parts import GARMENTS, Part
from ..people.pose import Pose
from .source import MOST_OVERHANG, Source
from .views import person_box

SLACK, SLEEVE_RADIUS = 0.06, 0.16  # torsos


def _anchor(part: Part, pose: Pose) -> np.ndarray:
    return head_centre(pose) if part == Part.HAIR else completed(pose).points[Joint.NECK]


def with_room_for(donors: Mapping[Part, Source], pose: Pose, box: Box) -> Box:
    """`box`, round a body in `pose`, grown to hold tall or wide hair, and a wide top or skirt."""
    torso, needed = torso_length(pose), box
    for part, donor in donors.items():
        shape = (donor.parsing == part) & (part == Part.HAIR or ~donor.zones.arms(SLEEVE_RADIUS))
        if part in (Part.HAIR, *GARMENTS) and shape.any():
            corners = (np.reshape(Box.of_mask(shape), (2, 2)) - _anchor(part, donor.zones.pose)) / donor.zones.torso
            worn = Box(*(_anchor(part, pose) + corners * torso).ravel().tolist()).grown(SLACK * torso)
            needed = needed.union(worn._replace(bottom=box.bottom))  # a hem follows the legs
    most = box.grown(MOST_OVERHANG * torso)
    return Box(*map(max, needed[:2], most[:2]), *map(min, needed[2:], most[2:]))


def framed_for(donors: Mapping[Part, Source], wearer: Source) -> Source:
    """`wearer`, in a wider window if their own is too tight for these parts."""
    person, window = wearer.person, wearer.window
    box = with_room_for(donors, person.pose, person_box(person)).clipped(person.image.size)
    if window.box.holds(box):
        return wearer
    return Source(person, Window.around(box, person.image.size, window.size), wearer.device)
