"""Finding a limb's edges in a photo, and the end of its sleeve or trouser leg. Widths are in torsos."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..people.framing import Window
from ..people.limbs import STATIONS, Limb, between, carried_on
from ..people.masks import is_any, ramp
from ..people.parts import Part
from ..people.person import Person
from ..people.resampling import crop, read_at, whole
from ..people.rig import ARMS, OTHER, Piece
from .cutting import Figure
from .skin import stock_limb
from .views import parsing_in

STEP = 0.01
ACROSS = np.arange(-36, 37, dtype=np.float32) * STEP
OFF_CENTRE = 0.1  # how far a limb may pass beside its keypoints
THINNEST, FREE_CLOTH = 0.05, 1.5  # skin; and how much wider cloth may be with the backdrop on both sides
EASE = 0.04  # what cloth adds to a limb
BARE_RUN = 5  # stations; less skin is a slip of the parsing
# These are `along`. Above its root, a limb is one with the trunk.
ROOT, SHORTEST_SLEEVE, CUFF, MOST_SLANT = 0.35, 0.3, 2.0, 0.25
HEM_SHADOW, WRIST = 0.07, 1.8
SAME_STRETCH, SAME_LENGTH = 0.3, 0.3  # of a bent limb; and of a pair of sleeves
# What tracing an edge pays to stray from its guess and to swerve, each per torso squared, against a clear edge's 1.
STRAYING, SURE_STRAYING, SWERVING = 120.0, 20000.0, 1200.0
CLEAR_EDGE = 22.0  # levels for each `STEP`
CLEARER = 0.12  # the lead in clarity with which one limb stands in for the other

Hem = tuple[float, float]  # how far `along` the cloth goes, at its inner and outer edge


class Kind(NamedTuple):
    """What tells an arm from a leg."""

    cloth: Part
    skin: Part
    tip: Part
    widest: float


ARM, LEG = Kind(Part.UPPER, Part.ARMS, Part.ARMS, 0.3), Kind(Part.LOWER, Part.LEGS, Part.SHOES, 0.4)


def kind_of(piece: Piece) -> Kind:
    return ARM if piece in ARMS else LEG


class Measure(NamedTuple):
    """Arrays have a row for each of the `STATIONS`."""

    limb: Limb
    edges: np.ndarray  # [stations, (inner, outer)], `across`
    clothed: np.ndarray
    bare: np.ndarray  # or in a boot
    apart: np.ndarray  # where both edges are in view
    hem: Hem
    clarity: float  # from 0 to 1: how much of the limb that is in the frame shows, and how well it is set apart

    @property
    def has_sleeve(self) -> bool:
        return sum(self.hem) / 2 > SHORTEST_SLEEVE

    @property
    def clear_of_hem(self) -> "Measure":
        """Without the skin just below the hem, which its slant narrows and its shadow darkens; but for a wrist."""
        return self._replace(bare=self.bare & (min(max(self.hem) + HEM_SHADOW, WRIST) < STATIONS))

    @property
    def widths(self) -> np.ndarray:
        return self.edges[:, 1] - self.edges[:, 0]


def _runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each row, the columns just outside the run of `mask` that is nearest the bones; and whether there is one."""
    gaps = np.where(mask, np.abs(ACROSS), np.inf)
    nearest, columns = gaps.argmin(1)[:, None], np.arange(len(ACROSS))
    before = np.where(~mask & (columns < nearest), columns, 0).max(1)
    after = np.where(~mask & (columns > nearest), columns, columns[-1]).min(1)
    return np.stack([before, after], 1), gaps.min(1) < OFF_CENTRE


def _in_long_runs(stations: np.ndarray) -> np.ndarray:
    run = np.ones((BARE_RUN, 1), np.uint8)
    return cv2.morphologyEx(stations.view(np.uint8)[:, None], cv2.MORPH_OPEN, run)[:, 0] > 0


def _hem(skin: np.ndarray, bare: np.ndarray) -> Hem:
    """A straight line through where `skin` begins; at the limb's end if it never does."""
    if not bare.any():
        return CUFF, CUFF
    first = bare.argmax()
    columns = np.flatnonzero(skin[first : first + 2 * BARE_RUN].sum(0) > BARE_RUN // 2)
    if len(columns) < 2:
        return STATIONS[first], STATIONS[first]
    top = max(first - 2, 0)
    starts = STATIONS[top + skin[top:, columns].argmax(0)] - (STATIONS[1] - STATIONS[0]) / 2
    inner, outer = (np.median(half) for half in np.array_split(starts, 2))
    slant = np.clip(2 * (inner - outer), -MOST_SLANT, MOST_SLANT)
    return float(inner + outer + slant) / 2, float(inner + outer - slant) / 2


def _guessed(edges: np.ndarray, sure: np.ndarray, usual: np.ndarray, widest: float) -> np.ndarray:
    """`edges` with those that are not `sure` put opposite the other, or else in line with the rest of the limb."""
    both, lone = sure.all(1), np.where(sure[:, 0], edges[:, 0], edges[:, 1])
    width = np.where(both, np.diff(edges)[:, 0], np.clip(np.abs(lone) + usual / 2, usual, widest - EASE))
    centre = np.where(both, edges.mean(1), lone + np.where(sure[:, 0], width, -width) / 2)
    centre, excess = (carried_on(each, sure[:, 0] | sure[:, 1], 0) for each in (centre, width - usual))
    guesses = centre[:, None] + np.maximum(usual + excess, usual / 2)[:, None] * (-0.5, 0.5)
    # Much farther in, it would be the trunk's cloth.
    guesses[:, 0] = np.where(sure[:, 0], guesses[:, 0], np.maximum(guesses[:, 0], -0.7 * usual))
    below = np.searchsorted(STATIONS, ROOT)
    guesses[:below, 0] = guesses[below, 0]
    return guesses


def _traced(strength: np.ndarray, guess: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """The smooth line down the stations that keeps near `guess`, and on strong edges where that is not `sure`."""
    costs = np.where(sure, SURE_STRAYING, STRAYING)[:, None] * (ACROSS - guess[:, None]) ** 2 - strength
    swerves = SWERVING * (ACROSS[:, None] - ACROSS) ** 2
    for row in range(1, len(costs)):
        costs[row] += (costs[row - 1] + swerves).min(1)
    path = [costs[-1].argmin()]
    for row in costs[-2::-1]:
        path.append((row + swerves[path[-1]]).argmin())
    return ACROSS[path[::-1]]


def _measure(
    figure: Figure, piece: Piece, parts: np.ndarray, strength: np.ndarray | None = None, hem: Hem | None = None
) -> Measure:
    """`parts` and the `strength` of the photo's edges are [stations, across]."""
    limb, kind = Limb.of(figure.rig, piece), kind_of(piece)
    points = limb.place(STATIONS[:, None], ACROSS)
    own = read_at(figure.owners, whole(figure.rig.zones.size), points, cv2.INTER_NEAREST) != OTHER[piece]
    skin = is_any(parts, (kind.skin, kind.tip)) & own
    skin &= np.abs(limb.locate(points)[0] - STATIONS[:, None]) < SAME_STRETCH
    (skin_ends, bare), (cloth_ends, clothed) = _runs(skin), _runs((parts == kind.cloth) & (own | (kind is ARM)))
    bare &= (np.diff(skin_ends)[:, 0] * STEP > THINNEST) & (STATIONS > 0)
    bare &= _in_long_runs(bare | (points.imag.max(1) > figure.rig.picture.bottom))  # skin goes on past the edge
    hem = hem or _hem(skin, bare)
    covered = max(hem) > STATIONS
    clothed &= ~bare & covered & (parts[:, len(ACROSS) // 2] == kind.cloth)

    ends = np.where(bare[:, None], skin_ends, cloth_ends)
    edges, beyond = ACROSS[ends] + (STEP / 2, -STEP / 2), np.take_along_axis(parts, ends, 1)
    room = kind.widest * np.where((beyond == Part.BACKGROUND) & ~bare[:, None], FREE_CLOTH, 1)
    sure = (np.diff(edges) < room.min(1, keepdims=True)) | (np.abs(edges) < room / 2)
    sure &= ((bare | clothed) & between(0.1, CUFF + 0.1))[:, None] & (beyond != Part.HAIR)
    sure &= beyond != np.where(bare, kind.skin, kind.cloth)[:, None]  # the other limb, or more of the same
    sure[STATIONS < ROOT, 0] = False
    edges = _guessed(edges, sure, np.diff(stock_limb(piece).edges)[:, 0] + EASE * covered, kind.widest)
    if strength is not None:
        edges = np.stack([_traced(strength, edges[:, side], sure[:, side]) for side in (0, 1)], 1)

    in_plane = ramp(np.where(STATIONS < 1, *map(abs, limb.bones)) / limb.torso, (0.15, 0.4))
    shown = (bare | clothed) * (1 + sure.sum(1)) / 3 * in_plane
    in_view = between(ROOT, CUFF) & (points.imag.min(1) < figure.rig.picture.bottom)
    clarity = float(shown[in_view].sum() / max(in_view.sum(), BARE_RUN))
    return Measure(limb, edges, clothed, bare, sure.all(1) | (STATIONS < ROOT), hem, clarity)


def measured_in_layout(figure: Figure, piece: Piece) -> Measure:
    points = Limb.of(figure.rig, piece).place(STATIONS[:, None], ACROSS)
    return _measure(figure, piece, read_at(figure.parsing, whole(figure.rig.zones.size), points, cv2.INTER_NEAREST))


def _straightened(person: Person, window: Window, limb: Limb) -> tuple[np.ndarray, np.ndarray]:
    """The photo's parts, and the strength of its edges, as [stations, across]."""
    points = limb.place(STATIONS[:, None], ACROSS)
    close = Window.covering(limb.box(ACROSS[-1]), STEP * limb.torso)
    on_photo = close.seen_through(window)
    colours = read_at(cv2.GaussianBlur(crop(person.image, on_photo), (0, 0), 0.7), close, points).astype(np.float32)
    strength = (np.linalg.norm(np.gradient(colours, axis=1), axis=2) / CLEAR_EDGE).clip(0, 1)
    return read_at(parsing_in(person, on_photo), close, points, cv2.INTER_NEAREST), strength


def _only_seems_longer(limb: Measure, other: Measure) -> bool:
    """The trunk in front of a bare arm passes for a long sleeve, and shorts that the photo cuts off for trousers."""
    beyond = max(other.hem) + SAME_LENGTH
    is_unseen = not limb.clothed[beyond < STATIONS].any()
    return max(limb.hem) > beyond and (is_unseen or other.clarity > limb.clarity + CLEARER)


def measured_pair(person: Person, window: Window, figure: Figure, pair: Sequence[Piece]) -> dict[Piece, Measure]:
    """Both arms or both legs. `figure` is `person` in `window`."""
    maps = {piece: _straightened(person, window, Limb.of(figure.rig, piece)) for piece in pair}
    limbs = {piece: _measure(figure, piece, *maps[piece]) for piece in pair}
    # A limb that looks thinner than the other is partly hidden.
    widths = {piece: each.widths[each.bare & (STATIONS < CUFF)] for piece, each in limbs.items()}
    if min(map(len, widths.values())) > 2 * BARE_RUN:
        thinner, thicker = sorted(pair, key=lambda piece: widths[piece].mean())
        share = float(widths[thinner].mean() / widths[thicker].mean())
        limbs[thinner] = limbs[thinner]._replace(clarity=limbs[thinner].clarity * share)
    shorter, longer = sorted(pair, key=lambda piece: max(limbs[piece].hem))
    if _only_seems_longer(limbs[longer], limbs[shorter]):
        limbs[longer] = _measure(figure, longer, *maps[longer], limbs[shorter].hem)
    return limbs
