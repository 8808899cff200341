"""Things too thin for the mesh, painted where they lie: glasses, a belt and a bag's strap."""

from dataclasses import dataclass

import torch
from torch import Tensor

from .body import Layer, RestPoints
from .dyes import draw_black, draw_leather
from .extras import Extras
from .props import Prop
from .surface import Surface
from .wardrobe import Outfit

GLASSES_SHARE, BELT_SHARE = 0.28, 0.25
TINTED_SHARE = 0.6  # of glasses
LENS_X, LENS_Y, LENS_Z = 0.36, 7.25, 1.0
HINGE_Y, EAR_Z = 7.35, 0.35
BROW_TO_CHEEK = (7.6, 6.9)
STRAP_SHOULDER_X, STRAP_SHOULDER_Y, STRAP_HIP_X = 1.1, 5.6, 1.6
BELTED = (Layer.TOP, Layer.TROUSERS, Layer.SKIRT)
STRAPPED = (*BELTED, Layer.JACKET, Prop.TAILS)


@dataclass(frozen=True)
class Trimmings:
    """Colours are [count, 3], and the rest [count, 1]. A width of zero means none."""

    frame_width: Tensor
    frame_colour: Tensor
    lens_half_height: Tensor
    lens_tint: Tensor
    belt_y: Tensor
    belt_half_width: Tensor
    strap_half_width: Tensor
    strap_top_x: Tensor
    strap_end_x: Tensor
    strap_end_y: Tensor
    leather_colour: Tensor

    @classmethod
    def draw(cls, extras: Extras, outfit: Outfit) -> "Trimmings":
        bag, top = outfit.shoulder_bag, outfit.top
        crosses_chest = extras.either(0.5, -1.0, 1.0)
        return cls(
            frame_width=extras.granted(GLASSES_SHARE) * extras.uniform(0.025, 0.06),
            frame_colour=extras.either(0.7, draw_black(extras), draw_leather(extras)),
            lens_half_height=extras.uniform(0.15, 0.26),
            lens_tint=extras.either(TINTED_SHARE, extras.uniform(0.75, 0.97), 0.08),
            # On a dress it marks no border between garments, which the annotator has to learn.
            belt_y=torch.where(top.one_piece, extras.uniform(1.9, 2.7), top.hem_y - 0.15),
            belt_half_width=(extras.granted(BELT_SHARE) & (top.hem_y > 0.85)) * extras.uniform(0.08, 0.22),
            strap_half_width=bag.worn * extras.uniform(0.05, 0.15),
            strap_top_x=bag.side * crosses_chest * STRAP_SHOULDER_X,
            strap_end_x=bag.side * STRAP_HIP_X,
            strap_end_y=bag.centre[:, 1:2],
            leather_colour=draw_leather(extras),
        )

    def paint(self, colour: Tensor, surface: Surface) -> Tensor:
        """Changes `colour`, [fragments, 3], in place."""
        rest, layer, person = surface.rest, surface.layer, surface.fragments.picture
        brow, cheek = BROW_TO_CHEEK
        round_eyes = (layer <= Layer.EYES) & (rest.y < brow) & (rest.y > cheek) & (rest.z > EAR_Z)
        chosen = (round_eyes & (self.frame_width[person, 0] > 0)).nonzero()[:, 0]
        colour[chosen] = self._glasses(colour[chosen], rest[chosen], person[chosen])

        has_leather = (self.belt_half_width + self.strap_half_width)[:, 0] > 0
        chosen = (has_leather[person] & (rest.arm < 0.5) & (rest.y > -1)).nonzero()[:, 0]
        chosen = chosen[self._on_leather(rest[chosen], layer[chosen], person[chosen])]
        colour[chosen] = self.leather_colour[person[chosen]]
        return colour

    def _glasses(self, colour: Tensor, points: RestPoints, person: Tensor) -> Tensor:
        x, y, before_face = points.x.abs()[:, None], points.y[:, None], points.z[:, None] > LENS_Z
        half_height, width, frame_colour = (
            values[person] for values in (self.lens_half_height, self.frame_width, self.frame_colour)
        )
        # A rounded box: below 1 inside the lens.
        radius = (((x - LENS_X) / 0.28).abs() ** 3 + ((y - LENS_Y) / half_height).abs() ** 3) ** (1 / 3)
        lens, rim = before_face & (radius < 1), before_face & (radius < 1 + width / half_height)
        bridge_and_arms = (y - HINGE_Y).abs() < width
        colour = torch.lerp(colour, 0.3 * frame_colour, lens * self.lens_tint[person])
        return torch.where((rim | bridge_and_arms) & ~lens, frame_colour, colour)

    def _on_leather(self, points: RestPoints, layer: Tensor, person: Tensor) -> Tensor:
        belt = (points.y - self.belt_y[person, 0]).abs() < self.belt_half_width[person, 0]
        end_y = self.strap_end_y[person, 0]
        descent = (STRAP_SHOULDER_Y - points.y) / (STRAP_SHOULDER_Y - end_y)
        strap_x = torch.lerp(self.strap_top_x[person, 0], self.strap_end_x[person, 0], descent)
        strap = ((points.x - strap_x).abs() < self.strap_half_width[person, 0]) & (descent < 1)
        belted, strapped = (torch.isin(layer, layer.new_tensor(shells)) for shells in (BELTED, STRAPPED))
        return (belt & belted) | (strap & strapped)
