"""Taking a person's bags off them, so that they are posed and dressed without, and can have them back afterwards.

Points are complex numbers, and lengths are in torsos.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ..people.anatomy import HAND, torso_length
from ..people.framing import Window
from ..people.joints import ARM_CHAINS, Joint
from ..people.masks import bridged, grown, is_any, opened, pieces, softened, specks, spread
from ..people.parts import GARMENTS, Part
from ..people.person import Person
from ..people.pose import Pose
from ..people.resampling import crop, reproject_labels, whole
from ..people.rig import unit
from ..people.zones import BodyZones
from .dresses import is_skirt
from .uncovering import painted_out, paste, surroundings
from .views import parsing_in, person_box

MASK_PIXELS = 60_000
RIM = 0.05
SCRAP_REACH, SCRAP_RADIUS, SCRAP_AREA = 0.25, 0.045, 0.04
NOTCH = 0.5  # the radius of the bite that a bag may take out of the body's outline
LEG_RADIUS, TROUSER_RADIUS = 0.1, 0.17
CLOTHED_LEGS = 0.3  # as a share
LONGEST_HANDLE, OFF_PLUMB = 0.42, 0.1
LEAST_AREA = 0.02


class Bag(NamedTuple):
    """`picture` is RGBA, and shows the photo through `window`."""

    picture: np.ndarray
    surround: np.ndarray  # a mask of it with its rim and straps, as far as they were painted out
    window: Window
    owner: Pose  # in the photo
    arm: tuple[Joint, Joint, Joint] | None  # that holds it, unless it hangs from the body


def anchor(zones: BodyZones, arm: tuple[Joint, Joint, Joint] | None) -> complex:
    """What a bag moves with: the fingers of `arm`, or else the hips."""
    if arm is None:
        return complex(*zones.hips)
    elbow, wrist = (complex(*zones.points[joint]) for joint in arm[1:])
    return wrist + unit(wrist - elbow) * HAND / 2 * zones.torso


def _holder(bag: np.ndarray, zones: BodyZones) -> tuple[Joint, Joint, Joint] | None:
    """The arm that `bag` hangs under, if any."""
    rows, columns = np.nonzero(bag)
    gaps = {}
    for arm in ARM_CHAINS:
        grip, slack = anchor(zones, arm), OFF_PLUMB * zones.torso
        hangs_below = rows.mean() > grip.imag and columns.min() - slack < grip.real < columns.max() + slack
        if hangs_below and zones.pose.seen[arm[2]]:
            gaps[arm] = np.abs(columns + 1j * rows - grip).min() / zones.torso
    return min((arm for arm in gaps if gaps[arm] < LONGEST_HANDLE), key=gaps.__getitem__, default=None)


def _with_scraps(bags: np.ndarray, parsing: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`bags` with their rims, and the straps and corners that the parsing took for clothes."""
    covered, near = grown(bags, RIM * zones.torso), grown(bags, SCRAP_REACH * zones.torso)
    for part in (*GARMENTS, Part.LEGS):
        shown = (parsing == part) & ~covered
        thin = shown & ~opened(shown, SCRAP_RADIUS * zones.torso)
        covered |= near & (thin | specks(shown, SCRAP_AREA * zones.torso**2))
    return covered


def _parts_behind(parsing: np.ndarray, hidden: np.ndarray, zones: BodyZones) -> np.ndarray:
    """`parsing`, with a guess at the body in `hidden`."""
    shown = np.where(hidden, np.uint8(Part.BACKGROUND), parsing)
    limbs = zones.legs(TROUSER_RADIUS) | zones.trunk
    body = is_any(shown, (*GARMENTS, Part.LEGS)) & (limbs | ~zones.arms())
    legs = zones.legs(LEG_RADIUS)
    in_trousers = (shown[legs] == Part.LOWER).sum() > CLOTHED_LEGS * legs.sum() and not is_skirt(shown, zones)
    cloth = bridged(body & is_any(shown, GARMENTS), NOTCH * zones.torso)
    behind = (cloth & limbs if in_trousers else cloth) | legs | zones.core
    behind = softened(behind | body, 1.5) > 0.5
    shown = np.where(hidden & behind, spread(shown, body), shown)
    # What a bag hid of the trunk is never taken for bare.
    shown = np.where(hidden & behind & zones.trunk, spread(shown, ~hidden & is_any(shown, GARMENTS)), shown)
    arm = hidden & zones.arms(0.06) & ~zones.hands
    return np.where(arm, spread(shown, zones.arms() & ~hidden & is_any(shown, (Part.UPPER, Part.ARMS))), shown)


def without_bags(person: Person) -> tuple[Person, list[Bag]]:
    """A copy of `person` with a guess at what their bags hide, and those bags."""
    if person.bags is None:
        return person, []
    size, torso = person.image.size, max(torso_length(person.pose), 1.0)
    window = Window.over(person_box(person).grown(torso).clipped(size), MASK_PIXELS)
    zones = BodyZones(window.view(person.pose), window.size)
    mask = reproject_labels(person.bags, whole(size), window)
    coarse = parsing_in(person, window)
    covered = _with_scraps(mask, coarse, zones)
    behind = _parts_behind(coarse, grown(covered, 1), zones)

    copy, bags = replace(person, image=person.image.copy(), parsing=person.parsing.copy(), bags=None), []
    numbers, areas = pieces(mask)
    for number in np.flatnonzero(areas > LEAST_AREA * zones.torso**2):
        own = numbers == number
        close = surroundings(own, window, person, torso)
        bag = reproject_labels(person.bags, whole(size), close) & reproject_labels(grown(own, 2), window, close)
        pixels, labels = crop(person.image, close), parsing_in(person, close)
        near = covered & grown(own, SCRAP_REACH * zones.torso)
        hidden = bag | (reproject_labels(near, window, close) & ~is_any(labels, (Part.ARMS, Part.BACKGROUND)))
        labels = np.where(hidden, reproject_labels(behind, window, close), labels)
        opacity = cv2.convertScaleAbs(softened(bag, 0.7), alpha=255)
        bags.append(Bag(np.dstack([pixels, opacity]), hidden, close, person.pose, _holder(own, zones)))
        paste(copy, painted_out(pixels, labels, hidden, torso / close.scale), labels, hidden, close)
    return copy, bags
