"""What each covered pixel shows: where on the body, on which layer, and of which part."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..people.parts import Part
from .body import SHELLS, BodyMesh, Layer, RestPoints
from .props import Prop
from .rasteriser import Fragments, rasterise
from .rotations import unit

# Samples along each side of a pixel, averaged to smooth the picture's edges.
SUPERSAMPLING = 2

# Nothing stops the shells passing through each other, so the outer ones are given a start in the depth test.
DEPTH_BIAS = {
    Layer.SKIN: 0.0,
    Layer.EYES: 0.0,
    Layer.SCALP: 0.05,
    Layer.LONG_HAIR: 0.3,
    Layer.TOP: 0.2,
    Layer.JACKET: 0.33,
    Layer.TROUSERS: 0.1,
    Layer.SKIRT: 0.14,
    Layer.SHOES: 0.04,
    Prop.TAILS: 0.33,
    Prop.COLLAR: 0.33,
    Prop.HAT: 0.35,
    Prop.BUN: 0.2,
    Prop.SHOULDER_BAG: 0.5,
    Prop.HAND_BAG: 0.3,
}
ARM_DEPTH_BIAS = 0.25  # so that a hand on the hip is not swallowed by the clothes there

# Bare skin at or below each height, top down. A midriff has no part of its own, and a bare foot counts as a shoe.
SKIN_PARTS = ((3.0, Part.ARMS), (0.9, Part.LEGS), (-7.6, Part.SHOES))
LEAST_ARM_WEIGHT = 0.4


@dataclass(frozen=True)
class Surface:
    """One view's fragments, and at each of them:

    layer          [fragments]
    rest           its place on the neutral body
    rest_normal_z  [fragments]     1 on the body's front, 0 on its sides and -1 on its back
    normal         [fragments, 3]  in the world's frame
    depth          [fragments]     larger is nearer
    coverage       [fragments]     near 0 at a hem
    """

    fragments: Fragments
    layer: Tensor
    rest: RestPoints
    rest_normal_z: Tensor
    normal: Tensor
    depth: Tensor
    coverage: Tensor

    def by_shell(self, table: Tensor) -> Tensor:
        """Each fragment's entry in `table`, which is [count, shells, ...]."""
        return table.flatten(0, 1).index_select(0, self.fragments.picture * len(SHELLS) + self.layer)

    def parts(self, shell_parts: Tensor) -> Tensor:
        """[fragments] of `Part` values, given each shell's, [count, shells]."""
        parts = self.by_shell(shell_parts)
        skin = self.layer == Layer.SKIN
        for height, part in SKIN_PARTS:
            parts.masked_fill_(skin & (self.rest.y <= height), part)
        return parts.masked_fill_(skin & (self.rest.arm > LEAST_ARM_WEIGHT), Part.ARMS)


def find_surface(screen: Tensor, normals: Tensor, coverage: Tensor, mesh: BodyMesh, size: tuple[int, int]) -> Surface:
    """Rasterise at `SUPERSAMPLING` times `size` (width, height).

    `screen`, from `Camera.project`, and `normals` are [count, vertices, 3]; `coverage` is [count, vertices].
    """
    rest = mesh.rest
    layer_bias = screen.new_tensor([DEPTH_BIAS[layer] for layer in SHELLS])[mesh.layer]
    bias = layer_bias * (1 - 0.8 * rest.arm) + ARM_DEPTH_BIAS * rest.arm
    shape = (size[1] * SUPERSAMPLING, size[0] * SUPERSAMPLING)
    fragments = rasterise(screen[..., :2] * SUPERSAMPLING, screen[..., 2] + bias, coverage, mesh.triangles, shape)

    at_rest = torch.stack([rest.x, rest.y, rest.z, rest.arm, mesh.rest_normals[:, 2]], 1)
    x, y, z, arm, rest_normal_z = fragments.interpolate(at_rest).T.contiguous()
    in_pose = fragments.interpolate(torch.cat([normals, screen[..., 2:], coverage[..., None]], -1))
    return Surface(
        fragments=fragments,
        layer=mesh.layer[fragments.corners[:, 0]],
        rest=RestPoints(x, y, z, arm),
        rest_normal_z=rest_normal_z,
        normal=unit(in_pose[:, :3]),
        depth=in_pose[:, 3],
        coverage=in_pose[:, 4],
    )
