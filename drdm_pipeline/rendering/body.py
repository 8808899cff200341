"""The mesh that everyone is made from, and the physiques it can take.

Lengths are decimetres. At rest the body stands in an A-pose with x to its left, y up and z to its front.
Heights to read the other files by: sole -8.2, ankle -7.4, knee -3.7, hip 0.5, waist 2, shoulder 5.3, chin 6.2,
eyes 7.3, crown 8.5.
"""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .dice import Dice
from .extras import Extras
from .props import Prop, Shell, build_props
from .skeleton import LEFT, RIGHT

BODY_FILE = Path(__file__).with_name("assets") / "body.npz"
MIDPLANE_Z = 0.2  # between the body's front and its back
MALE_SHARE = 0.33
LARGE_BUILD_SHARE, ATHLETIC_SHARE = 0.12, 0.1


class Layer(IntEnum):
    """The mesh's nested shells, in the order of their vertices. Hair and garments are cut out of theirs."""

    SKIN = 0
    EYES = 1
    SCALP = 2
    LONG_HAIR = 3
    TOP = 4
    JACKET = 5
    TROUSERS = 6
    SKIRT = 7
    SHOES = 8


SHELLS: tuple[Layer | Prop, ...] = (*Layer, *Prop)


@dataclass(frozen=True)
class RestPoints:
    """Places on the neutral body at rest, [points] each. Cuts and prints defined on them fit every physique.

    `arm` is how much a point moves with an arm, from 0 to 1.
    """

    x: Tensor
    y: Tensor
    z: Tensor
    arm: Tensor

    def __getitem__(self, index: Tensor) -> "RestPoints":
        return RestPoints(self.x[index], self.y[index], self.z[index], self.arm[index])

    @property
    def xyz(self) -> Tensor:
        return torch.stack([self.x, self.y, self.z], -1)

    @property
    def frontness(self) -> Tensor:
        """0 on the back and 1 on the front, blended round the sides."""
        return torch.sigmoid(6 * (self.z - MIDPLANE_Z))


class BodyMesh:
    """The packed mesh and its props, on a device.

    shapes        [vertices, 13, 3]  the neutral body, then six female and six male offsets from it, all adult
    pivot_shapes  [28, 13, 3]        the same for each `Bone`'s pivot and each `Landmark`
    bone_weights  [vertices, bones]
    triangles     [triangles, 3]     vertex indices
    layer         [vertices]         `Layer` and `Prop` values
    nose_and_ears [3]                vertex indices: nose, right ear, left ear
    """

    def __init__(self, device: torch.device | str = "cpu") -> None:
        with np.load(BODY_FILE) as packed:
            arrays = {name: torch.from_numpy(array).to(device) for name, array in packed.items()}
        self.shapes = arrays["shapes"].float()
        self.pivot_shapes = arrays["joints"]
        self.bone_weights = arrays["weights"].float()
        self.triangles = arrays["faces"].long()
        self.layer = arrays["layer"].long()
        self.nose_and_ears = arrays["marks"]
        props = build_props(self._shell(Layer.SKIN), self._shell(Layer.SKIRT), self.pivot_shapes)
        for prop in Prop:
            self._append(prop, props[prop])

        neutral = self.shapes[:, 0]
        x, y, z = neutral.T.contiguous()
        self.rest = RestPoints(x, y, z, arm=self.bone_weights[:, [*LEFT.arm, *RIGHT.arm]].sum(1))
        self.shells = {layer: self.rest[self.layer == layer] for layer in SHELLS}
        self.rest_normals = self.normals(neutral[None])[0]

    def _shell(self, layer: Layer) -> Shell:
        own = self.layer == layer
        triangles = self.triangles[own[self.triangles[:, 0]]]
        return Shell(self.shapes[own], self.bone_weights[own], triangles - own.nonzero()[0])

    def _append(self, prop: Prop, shell: Shell) -> None:
        self.triangles = torch.cat([self.triangles, shell.triangles + len(self.shapes)])
        self.shapes = torch.cat([self.shapes, shell.shapes])
        self.bone_weights = torch.cat([self.bone_weights, shell.bone_weights])
        self.layer = F.pad(self.layer, (0, len(shell.shapes)), value=prop)

    def normals(self, vertices: Tensor) -> Tensor:
        """Unit normals of `vertices`, both [count, vertices, 3]. Larger triangles count for more."""
        # With vertices first, each index below moves one contiguous row for the whole batch.
        rows = vertices.transpose(0, 1).contiguous()
        first, second, third = (rows.index_select(0, corner) for corner in self.triangles.T)
        triangle_normals = torch.cross(second - first, third - first, dim=-1)
        total = torch.zeros_like(rows)
        for corner in self.triangles.T:
            total.index_add_(0, corner, triangle_normals)
        return F.normalize(total, dim=-1).transpose(0, 1)


@dataclass(frozen=True)
class Physique:
    """Bodies at rest: `vertices` [count, vertices, 3], `pivots` [count, 28, 3] and `male` [count, 1]."""

    vertices: Tensor
    pivots: Tensor
    male: Tensor


def draw_physique(dice: Dice, extras: Extras, mesh: BodyMesh) -> Physique:
    male = dice.chance(MALE_SHARE)
    ancestry = F.normalize(dice.uniform(channels=3) ** 2 + 1e-3, p=1, dim=1)
    fat = dice.either(0.7, dice.uniform(-1, 0), dice.uniform(0, 1.6))
    fat = extras.instead(LARGE_BUILD_SHARE, extras.uniform(1.2, 3), fat)
    muscular = extras.instead(ATHLETIC_SHARE, extras.uniform(0.6, 1.5), dice.uniform(0, 0.6))
    thin, heavy = (-fat).relu(), fat.relu()
    build = torch.cat([ancestry, thin, heavy, muscular], 1)
    blend = torch.cat([torch.ones_like(fat), build * ~male, build * male], 1)

    width, height, depth = dice.uniform(0.93, 1.07), dice.uniform(0.98, 1.08), dice.uniform(0.95, 1.05)
    width, depth = (side + 0.07 * (fat - 1.6).relu() for side in (width, depth))  # the heaviest shape is only stout
    stretch = torch.stack([width, height, depth], -1)
    vertices, pivots = (torch.einsum("bs,vsk->bvk", blend, shapes) for shapes in (mesh.shapes, mesh.pivot_shapes))
    return Physique(vertices * stretch, pivots * stretch, male)
