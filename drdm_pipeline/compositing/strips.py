"""A limb laid out straight, at the result's resolution, ready to be bent into any pose. Widths are in torsos."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ..conditioning.lifting import LiftedLimb
from ..conditioning.measuring import ARM, EASE, ROOT, SHORTEST_SLEEVE, Hem, Measure, kind_of
from ..conditioning.outfit import Outfit, Source
from ..conditioning.skin import skin_edges, stock_light
from ..people.limbs import STATIONS, at_stations, between, carried_on, evened
from ..people.masks import ramp, smooth_fill, softened
from ..people.parts import Part
from ..people.rig import Piece
from .close_ups import CloseUp
from .layers import Painted, lit, mixed, shaded

SPAN = float(STATIONS[-1] - STATIONS[0])
INSET = 0.012  # an edge is tinged by what lay beside it
CAP, JOINT = (-0.02, 0.28), (2.16, 2.04)  # `along`: where a shoulder rounds off, and skin gives way to a hand or foot
OVERLAP = (0.04, 0.16)  # `along`, past an old hem: over which new skin gives way to the photo's
SKIN_FADE, CLOTH_FADE, CLEARANCE, WIDEST = 0.03, 0.006, 0.008, 0.28
HEM_CURVE, HEM_SHADOW, HEM_SHADOW_REACH = 0.03, 0.25, 0.035
TROUSER_CUFF = 0.16  # the width of one that no photo shows
COARSE, WEAVE_BLUR, FOLDS, SHEEN = (40, 120), 4.0, 0.07, 25.0


class Grid(NamedTuple):
    along: np.ndarray  # [rows, 1]
    across: np.ndarray  # [columns]
    sharpness: float  # pixels to a torso

    @classmethod
    def of(cls, length: float, half_width: float, sharpness: float) -> "Grid":
        rows, columns = (max(round(span * sharpness), 8) for span in (length * SPAN / 2, 2 * half_width))
        along = np.linspace(STATIONS[0], STATIONS[-1], rows, dtype=np.float32)[:, None]
        return cls(along, np.linspace(-half_width, half_width, columns, dtype=np.float32), sharpness)

    def read(self, picture: np.ndarray, along: np.ndarray, across: np.ndarray) -> np.ndarray:
        rows = (along - STATIONS[0]) * ((len(self.along) - 1) / SPAN)
        columns = (across - self.across[0]) / (self.across[1] - self.across[0])
        return cv2.remap(picture, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    def shares(self, edges: np.ndarray) -> np.ndarray:
        """[rows, columns], from 0 at the inner of the `edges` to 1 at the outer."""
        inner, outer = (at_stations(edge, self.along) for edge in edges.T)
        return ((self.across - inner) / (outer - inner)).clip(0, 1)

    def opacity(self, edges: np.ndarray) -> np.ndarray:
        inner, outer = (at_stations(edge, self.along) for edge in edges.T)
        rounding = np.sqrt(1 - (1 - ramp(self.along, CAP)) ** 2)
        inside = (outer - inner) / 2 * rounding - np.abs(self.across - (inner + outer) / 2)
        return (inside * np.float32(0.7 * self.sharpness) + 0.5 * rounding).clip(0, 1)

    def rows_past(self, hem: Hem, shares: np.ndarray) -> np.ndarray:
        curve = hem[0] + (hem[1] - hem[0]) * shares + HEM_CURVE * (4 * shares * (1 - shares) - 0.7)
        return ((self.along - curve) * (len(self.along) / SPAN)).astype(np.float32)


def _around(cloth: np.ndarray, skin: np.ndarray, gap: float) -> np.ndarray:
    return np.stack([np.minimum(cloth[:, 0], skin[:, 0] - gap), np.maximum(cloth[:, 1], skin[:, 1] + gap)], 1)


def _cloth_edges(measure: Measure, skin: np.ndarray, piece: Piece) -> np.ndarray:
    """The cloth's own, centred on the bones, and never inside the `skin`'s."""
    hem = float(np.mean(measure.hem))
    known = measure.clothed & between(min(ROOT, hem - 0.15), hem - 0.04)
    widths = carried_on(measure.widths, known, 0)
    if kind_of(piece) is not ARM:  # what the photo cuts off tapers
        last = STATIONS[known].max(initial=0)
        loose = np.maximum(np.diff(skin)[:, 0] + EASE, np.interp(STATIONS, (1, 2), (0.25, TROUSER_CUFF)))
        widths = widths + (evened(loose, 4) - widths) * ramp(STATIONS, (last, last + 0.6)) * (last < 1.5)
    centres = carried_on(measure.edges.mean(1), known, 0)
    edges = evened((centres - evened(centres, 4))[:, None] + widths[:, None] * (-0.5, 0.5), 1.5)
    return _around(edges, skin, CLEARANCE)


def _joined(edges: np.ndarray, lifted: LiftedLimb, own: Measure) -> np.ndarray:
    """`edges`, moved to meet the body where the limb leaves it."""
    if lifted.laid_out is None:
        shift = (own.edges - edges)[between(ROOT - 0.1, ROOT + 0.1), 1].mean().clip(-0.04, 0.06)
        seam = ROOT
    else:
        seam = lifted.fade[1]
        meeting = between(*lifted.fade) & (lifted.laid_out.clothed | lifted.laid_out.bare)
        shift = (lifted.laid_out.edges - edges)[meeting].mean(0).clip(-0.06, 0.06) if meeting.any() else 0
    return evened(edges + shift * ramp(STATIONS, (seam + 0.6, seam))[:, None], 1).clip(-WIDEST, WIDEST)


def _in_place(own: Measure, skin: np.ndarray, cloth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges of `skin` and `cloth`, moved to meet and to cover what the photo shows bare of its `own` limb."""
    known = own.bare & own.apart & between(ROOT, 2.1)
    if not known.any():
        return skin, cloth
    nearness = ramp(STATIONS, (STATIONS[known][0] - 0.7, STATIONS[known][0]))[:, None]
    shift = evened(np.stack([carried_on(each, known, 0) for each in (own.edges - skin).T], 1) * nearness, 1.5)
    skin, cloth = skin + shift, cloth + shift.mean(1, keepdims=True)
    return skin, _around(cloth, skin, 2 * CLEARANCE)


def _from_photo(
    close_up: CloseUp, measure: Measure, part: Part, shares: np.ndarray, grid: Grid, *, is_cloth: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A limb's pixels all over the grid, and how surely each is of that `part`."""
    inner, outer = (at_stations(edge, grid.along) for edge in evened(measure.edges, 1).T)
    inner = inner + (2 if is_cloth else 1) * INSET
    points = measure.limb.place(grid.along, inner + (outer - INSET - inner) * shares)
    rows = (
        measure.clothed | (STATIONS < ROOT)
        if is_cloth
        else measure.bare & (measure.apart | (part == Part.SHOES)) & (STATIONS > ROOT - 0.2)
    )
    shown = (close_up.at(close_up.parsing, points, cv2.INTER_NEAREST) == part) & (at_stations(rows, grid.along) > 0.3)
    side = 2 * round((SKIN_FADE if part in (Part.ARMS, Part.LEGS) else CLOTH_FADE) * grid.sharpness) + 3
    trust = (2.2 * cv2.blur(shown.astype(np.float32), (side, side)) - 1.2).clip(0, 1)
    return close_up.at(close_up.pixels, points), trust


@cache
def _folds() -> np.ndarray:
    """Light, `COARSE` in size, on a tube of cloth. It is always the same, so that a sequence does not flicker."""
    noise = np.random.default_rng(0).standard_normal((2, *COARSE[::-1]), np.float32)
    hanging, creases = (
        cv2.GaussianBlur(noise[0], (0, 0), 2.5, sigmaY=12),
        cv2.GaussianBlur(noise[1], (0, 0), 6, sigmaY=1.2),
    )
    rows, columns = np.linspace(STATIONS[0], STATIONS[-1], COARSE[1])[:, None], np.linspace(-1, 1, COARSE[0])
    bunching = 0.25 + np.exp(-(((rows - 1.05) / 0.2) ** 2)) + np.exp(-(((rows - 1.95) / 0.2) ** 2))
    folds = hanging / hanging.std() + bunching * creases / creases.std()
    return ((1 + FOLDS * folds) * (1.08 - 0.3 * columns**2)).astype(np.float32)


def _made_up(pixels: np.ndarray, known: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Cloth that goes on from what is `known`: its colour, its weave in mirrored repeats, and ready-made folds."""
    small, seen = (cv2.resize(each, COARSE, interpolation=cv2.INTER_NEAREST) for each in (pixels, known.view(np.uint8)))
    colour = cv2.resize(softened(smooth_fill(small.astype(np.float32), seen > 0), WEAVE_BLUR), known.shape[::-1])
    whole = np.flatnonzero(known.mean(1) > 0.9)
    if len(whole):
        steps = (np.arange(len(known)) - whole[0]) % (2 * len(whole))
        rows = whole[np.minimum(steps, 2 * len(whole) - 1 - steps)]
        colour += ((pixels - colour) * known[..., None])[rows]
    rows = np.broadcast_to(np.linspace(0, COARSE[1] - 1, len(known), dtype=np.float32)[:, None], shares.shape)
    light = cv2.remap(_folds(), shares * (COARSE[0] - 1), rows.copy(), cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    return ((colour + SHEEN) * light[..., None] - SHEEN).clip(0, 255).astype(np.uint8)


def _cloth(
    close_up: CloseUp, measure: Measure, part: Part, shares: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    pixels, trust = _from_photo(close_up, measure, part, shares, grid, is_cloth=True)
    if (trust > 0.9).mean() < 0.01:
        pixels[:], trust = close_up.colour_of(part), 0 * trust
        return _made_up(pixels, trust == 0, shares), trust
    return mixed(_made_up(pixels, trust > 0.9, shares), pixels, trust), trust


def _skin(
    outfit: Outfit, piece: Piece, close_up: Callable[[Source], CloseUp], shares: np.ndarray, grid: Grid
) -> tuple[np.ndarray, np.ndarray]:
    """The photo's skin, or boot, where it shows, and the ready-made limb's in the same colour elsewhere."""
    kind = kind_of(piece)
    source = outfit.giver_of(kind.skin)
    pixels, trust = _from_photo(close_up(source), source.clearer(piece), kind.skin, shares, grid, is_cloth=False)
    samples = pixels[::3, ::3][trust[::3, ::3] > 0.9]
    colour = np.median(samples, 0) if len(samples) > 0.01 * trust.size else source.skin_colours[kind.skin]
    pixels = mixed(shaded(colour, stock_light(piece, shares, grid.along)), pixels, trust)
    if kind.tip != kind.skin:
        source = outfit.giver_of(kind.tip)
        boot, weight = _from_photo(close_up(source), source.clearer(piece), kind.tip, shares, grid, is_cloth=False)
        pixels, trust = mixed(pixels, boot, weight), np.maximum(trust, weight)
    return pixels, trust


def strip_of(
    lifted: LiftedLimb, outfit: Outfit, close_up: Callable[[Source], CloseUp], sharpness: float
) -> tuple[Painted, np.ndarray, Grid]:
    """The strip; the opacity of its cloth; and their grid, with `sharpness` pixels to a torso."""
    piece, hem = lifted.piece, lifted.hem
    bare, clothed = (outfit.giver_of(part).clearer(piece) for part in (kind_of(piece).skin, lifted.cloth))
    skin = skin_edges(piece, bare.widths, bare.bare & bare.apart, bare.clothed & bare.apart)
    cloth = _joined(_cloth_edges(clothed, skin, piece), lifted, clothed)
    skin = _joined(skin, lifted, bare) if min(hem) < lifted.fade[1] else skin
    skin_end = JOINT
    if (own := lifted.in_place) is not None:
        skin, cloth = _in_place(own, skin, cloth)
        skin_end = (max(own.hem) + OVERLAP[1], max(own.hem) + OVERLAP[0]) if own.bare.any() else JOINT
    length = sum(map(abs, lifted.limb.bones)) / lifted.limb.torso
    grid = Grid.of(length, max(np.abs(cloth).max(), np.abs(skin).max()) + 4 / sharpness, sharpness)

    pixels, copied = _skin(outfit, piece, close_up, grid.shares(skin), grid)
    strip = Painted(pixels, grid.opacity(skin) * ramp(grid.along, skin_end), copied)
    opacity = np.zeros_like(copied)
    if sum(hem) / 2 > SHORTEST_SLEEVE:
        shares, total = grid.shares(cloth), 0.0
        past_hem = grid.rows_past(hem, shares)
        strip.pixels[:] = lit(pixels, 1 - HEM_SHADOW * ramp(past_hem, (HEM_SHADOW_REACH * sharpness, 0)) ** 2)
        strip.body[past_hem < -2] = 0
        opacity = grid.opacity(cloth) * (0.5 - 0.7 * past_hem).clip(0, 1)
        for source, share in zip(outfit.sources, outfit.shares[:, lifted.cloth].tolist(), strict=True):
            if share:
                total += share
                colours, trust = _cloth(close_up(source), source.clearer(piece), lifted.cloth, shares, grid)
                strip.lay_over(np.s_[:, :], colours, opacity * (share / total), trust)
    return strip, opacity, grid
