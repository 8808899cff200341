"""The renderer: dress people, pose them twice, photograph them and label the pictures."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..errors import InputError
from .backdrop import draw_backdrop
from .body import BodyMesh, draw_physique
from .camera import Camera, Framing, draw_framings
from .dice import Dice
from .extras import Extras
from .fabrics import Canvas
from .face import Face
from .keypoints import find_keypoints
from .labels import find_bags, find_flow, find_parsing
from .poses import draw_pose
from .shading import Lighting
from .skinning import pose_figure
from .street import with_street
from .styling import restyled
from .surface import Surface, find_surface
from .swatches import load_photos
from .textures import Textures
from .trimmings import Trimmings
from .wardrobe import Figure, Outfit

SMALLEST_SIDE = 16
# Textures have this (height, width) for pictures 256 high, and follow the picture's height within limits.
TEXTURE_SHAPE, TEXTURE_PICTURE_HEIGHT = (448, 320), 256
LEAST_TEXTURE_SCALE, MOST_TEXTURE_SCALE = 0.5, 2.0


@dataclass(frozen=True, eq=False)
class RenderedPairs:
    """Two views of each of `count` people.

    image      [count, 2, 3, height, width]  uint8 RGB
    parsing    [count, 2, height, width]     uint8 `Part` values
    keypoints  [count, 2, 18, 3]             float32 (x, y, seen) in pixels; an unseen joint keeps its position
    flow       [count, 2, 2, height, width]  float16 (x, y): where this pixel lies in the other view, whose edges
                                             are -1 and 1. Beyond them if it left the frame; void on the background.
    visible    [count, 2, height, width]     bool: the other view shows this pixel's spot on the person
    bags       [count, 2, height, width]     bool
    """

    image: Tensor
    parsing: Tensor
    keypoints: Tensor
    flow: Tensor
    visible: Tensor
    bags: Tensor


@dataclass(frozen=True)
class View:
    """One pose through one camera: `screen` is [count, vertices, 3] and `keypoints` [count, 18, 3]."""

    screen: Tensor
    keypoints: Tensor
    surface: Surface


class PeopleRenderer:
    """Renders clothed adults on `device`, in pictures of `size` (width, height).

    `variety` is the share of them who may get extras, such as a hat, a coat or a street. The rest are studio portraits.
    """

    def __init__(
        self, device: torch.device | str = "cpu", size: tuple[int, int] = (176, 256), variety: float = 0.0
    ) -> None:
        if not 0 <= variety <= 1:
            raise InputError(f"variety is a share from 0 to 1, not {variety}")
        width, height = size
        if min(width, height) < SMALLEST_SIDE:
            raise InputError(f"rendered people need at least {SMALLEST_SIDE} pixels a side, not {width}x{height}")
        self.device = torch.device(device)
        self.size, self.variety = (width, height), variety
        self.mesh = BodyMesh(self.device)
        self.photos = load_photos(self.device)
        scale = min(max(height / TEXTURE_PICTURE_HEIGHT, LEAST_TEXTURE_SCALE), MOST_TEXTURE_SCALE)
        self.canvas = Canvas.of_shape(round(TEXTURE_SHAPE[0] * scale), round(TEXTURE_SHAPE[1] * scale), self.device)

    def pairs(self, count: int, seed: int) -> RenderedPairs:
        """Two views each of `count` people, who depend only on `count`, `seed`, `variety` and the kind of device."""
        if count < 1:
            raise InputError(f"the number of people to render must be at least 1, not {count}")
        # A training loop's mixed precision would shift vertices by whole pixels.
        with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
            extras = Extras.for_share(self.variety, count, seed, self.device)
            return self._render(Dice.seeded(count, seed, self.device), extras)

    def _render(self, dice: Dice, extras: Extras) -> RenderedPairs:
        physique = draw_physique(dice, extras, self.mesh)
        outfit = restyled(Outfit.draw(dice, extras, physique.male), extras, physique.male)
        figure, framings = outfit.dress(physique, self.mesh), draw_framings(dice, extras)
        views = [self._view(dice, extras, figure, framing) for framing in framings]
        surfaces = [view.surface for view in views]

        textures = Textures.draw(dice, extras, self.canvas, self.photos, outfit)
        face, trimmings = Face.draw(dice, textures.hair_colour, physique.male), Trimmings.draw(extras, outfit)
        colours = [trimmings.paint(face.paint(textures.colour(surface), surface), surface) for surface in surfaces]
        lighting = Lighting.draw(dice, extras)
        backdrop = draw_backdrop(dice, self.photos, surfaces[0].fragments.shape)
        backdrop = with_street(backdrop, extras, colours[0], surfaces[0], whole=framings[0] == Framing.FULL_BODY)

        images, flows, visibles = [], [], []
        for view, other, colour in zip(views, reversed(views), colours, strict=True):
            images.append(lighting.photograph(dice, colour, view.surface, backdrop))
            flow, visible = find_flow(view.surface, other.surface, other.screen)
            flows.append(flow.half())
            visibles.append(visible)
        return RenderedPairs(
            image=torch.stack(images, 1),
            parsing=torch.stack([find_parsing(surface, figure.parts) for surface in surfaces], 1),
            keypoints=torch.stack([view.keypoints for view in views], 1),
            flow=torch.stack(flows, 1),
            visible=torch.stack(visibles, 1),
            bags=torch.stack([find_bags(surface) for surface in surfaces], 1),
        )

    def _view(self, dice: Dice, extras: Extras, figure: Figure, framing: Tensor) -> View:
        posed = pose_figure(figure, draw_pose(dice, extras, figure), self.mesh)
        camera = Camera.draw(dice, extras, posed.pivots, framing, self.size)
        screen = camera.project(posed.vertices)
        surface = find_surface(screen, self.mesh.normals(posed.vertices), figure.coverage, self.mesh, self.size)
        return View(screen, find_keypoints(posed, camera, self.mesh), surface)
