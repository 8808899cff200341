"""Moving a person as a flat puppet wherever that is true to the pose, so that they keep their own outline.

The aligner, which redraws every outline, is left with what turns, and with what the photo hides.
"""

import numpy as np

from ..people.anatomy import from_behind
from ..people.masks import bridged, grown, hull, is_any, smoothed, specks, spread
from ..people.parts import Part
from ..people.puppet import Flow, Puppet
from ..people.resampling import read_at, whole
from ..people.rig import ARMS, CHAINS, LEGS, Piece, Rig
from ..people.zones import SEAT, BodyZones
from .cropping import extended, plain_trousers
from .cutting import NOBODY, Figure, cut
from .dresses import is_skirt
from .motion import MENDABLE, Cutouts, Moved, as_motion, mend
from .sightlines import END, Sight, look_up, of_piece

SPECK = 0.015  # square torsos
PINHOLE = 5  # pixels; rounding leaves such holes where two pieces meet
CRACK, LEG_RADIUS = 0.1, 0.11  # torsos, as radii
HEM = 75  # a percentile of the depth at which legs meet a skirt; they also show higher up, through a slit
SEAM_WIDTH, SEAM_SMOOTHING = 1.5, 1.3  # pixels


def _stacked(sights: dict[Piece, Sight], guess: np.ndarray, claims: np.ndarray, target: Rig) -> tuple[np.ndarray, ...]:
    """The layout; the piece whose flow each pixel follows; and where that piece is copied rather than guessed."""
    zones, layout = target.zones, np.zeros_like(guess)
    follows, copied = np.full_like(layout, NOBODY), np.zeros(layout.shape, bool)
    beneath, doubtful, forearms = np.zeros((3, *layout.shape), bool)
    for piece, (parts, shown, _, any_hidden, hidden, unknown, stretch) in sights.items():
        doubtful |= any_hidden | (unknown & grown(claims == piece, CRACK * target.torso) & (stretch != END))
        if piece == Piece.HEAD:
            shown, hidden = shown & ~forearms, hidden & (zones.head | zones.throat)
        elif piece in ARMS and from_behind(zones.pose):  # arms that reach across the body are then behind it
            shown = shown & ((layout == Part.BACKGROUND) | grown(claims == piece, SEAM_WIDTH))
        guessed = (claims == piece) & (hidden | unknown)
        layout = np.where(shown, parts, np.where(guessed, guess, layout))
        follows[guessed] = NOBODY
        follows[shown | (guessed & hidden & is_any(guess, MENDABLE))] = piece
        copied = shown | (copied & ~guessed)
        if piece in ARMS:
            forearms |= shown & (stretch > 0)
        elif piece != Piece.HEAD:
            beneath |= (hidden | unknown) & (
                zones.strokes(0.12, list(zones.points[list(CHAINS[piece])]))
                if piece in LEGS
                else zones.trunk & (zones.depth > 0)
            )

    # Where the aligner has hair or an arm and the puppet has not, the body under them shows.
    body = (layout != Part.BACKGROUND) & (layout != Part.HAIR)
    beneath |= (doubtful | sights[Piece.TRUNK].unknown) & (zones.core | zones.yoke | zones.throat)
    cracks = grown(doubtful & ~is_any(follows, ARMS), SEAM_WIDTH + 1) & bridged(
        layout != Part.BACKGROUND, CRACK * target.torso
    )
    torso = body & ~is_any(follows, ARMS)
    stack = np.dstack([layout, follows])
    for gaps, filling in ((beneath & hull(torso), torso), (cracks, body)):
        gaps &= (stack[..., 0] == Part.BACKGROUND) & (guess != Part.BACKGROUND)
        if gaps.any():
            stack[gaps] = spread(stack, filling)[gaps]
    return stack[..., 0].copy(), stack[..., 1].copy(), copied


def _with_own_hem(guess: np.ndarray, trunk: Flow, figure: Figure, zones: BodyZones) -> np.ndarray:
    """The aligner's `guess` with bare legs where its skirt goes on past the photo's, which would clothe them."""
    depth, hem = figure.rig.zones.depth, (figure.parsing == Part.LOWER) & grown(is_any(figure.owners, LEGS), 1)
    if not (hem.any() and is_skirt(figure.parsing, figure.rig.zones)):
        return guess
    beyond = read_at(depth, whole(zones.size), trunk.points) > np.percentile(depth[hem], HEM)
    beyond &= trunk.trusted & (zones.depth > SEAT)
    return np.where(beyond & (guess == Part.LOWER), np.uint8(Part.LEGS) * zones.legs(LEG_RADIUS), guess)


def with_puppet(guess: np.ndarray, motion: np.ndarray, figure: Figure, target: Rig) -> Moved:
    """The aligner's layout and motion, with the source's pieces laid over them wherever they can be."""
    puppet = Puppet(figure.rig, target)
    if puppet.side < 0 and not figure.is_other_side:
        return Moved(guess, guess, motion)
    flows, repeated, below_hem = extended(puppet.flows(), figure, target)
    drawn = guess = np.where(below_hem & (guess == Part.UPPER), np.uint8(Part.LOWER), guess)
    guess = _with_own_hem(guess, flows[Piece.TRUNK], figure, target.zones)
    points, claims = np.stack([flow.points for flow in flows]), cut(guess, target, figure.lacks)
    if puppet.side < 0:
        claims[guess == Part.FACE] = Piece.HEAD  # a neckline differs from front to back
    sights = {
        piece: look_up(figure, piece, flows[piece], points, claims, target)
        for piece in Piece
        if piece not in figure.lacks
    }
    layout, follows, copied = _stacked(sights, guess, claims, target)
    if (invented := below_hem & ~is_any(follows, ARMS) & (layout != Part.ARMS)).any():
        layout[invented] = Part.LOWER * plain_trousers((follows == Piece.TRUNK) & ~below_hem, target.zones)[invented]
        follows[invented], copied[invented] = NOBODY, False

    # An edge that was cut, or that meets a guess, is ragged and tinged by what lay beside it.
    rough, body = layout, layout != Part.BACKGROUND
    seams = grown(body & ~copied, SEAM_WIDTH)
    for piece, sight in sights.items():
        seams |= grown(sight.hidden | sight.unknown | (sight.empty & body), SEAM_WIDTH) & grown(
            follows == piece, SEAM_WIDTH
        )
    holes = specks(~body, SPECK * target.torso**2) & (guess != Part.BACKGROUND)
    touching = grown(seams, 2)
    layout = np.where(holes & (touching | specks(~body, PINHOLE)), spread(layout, body), layout)
    layout = np.where(seams, smoothed(layout, SEAM_SMOOTHING), layout)
    layout[specks(layout != Part.BACKGROUND, SPECK * target.torso**2) & touching] = Part.BACKGROUND
    follows = np.where(layout == Part.BACKGROUND, NOBODY, spread(follows, body & (layout == rough)))
    intact = copied & ~seams & (layout == rough)

    followed, own = follows != NOBODY, as_motion(of_piece(points, follows), figure.rig.zones.size)
    # At the trunk's side, the sleeve that hid it serves as its cloth.
    behind_sleeve = (follows == Piece.TRUNK) & ~copied & (layout == Part.UPPER) & target.zones.core
    mend(own, behind_sleeve, (figure.parsing == Part.UPPER) & (figure.owners == Piece.TRUNK))
    nearest = spread(follows, followed)
    nearest_hidden = np.any([sight.hidden & (nearest == piece) for piece, sight in sights.items()], 0)
    cutouts = Cutouts(
        np.where(intact, follows, NOBODY), points, followed & (repeated | ~copied), grown(nearest_hidden, 1) & ~followed
    )
    return Moved(layout, drawn, np.where(followed, own, motion), cutouts)
