"""Render the body mesh's left hand, from the back and from the palm, and a shoe, for those that a photo hides."""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from drdm_pipeline.compositing.tips import LENGTH, ORIGIN, SHAPE, TIPS_FILE
from drdm_pipeline.conditioning.heads import UNITS_PER_TORSO
from drdm_pipeline.people.limbs import TIP_LENGTH
from drdm_pipeline.rendering.body import BodyMesh, Layer
from drdm_pipeline.rendering.rasteriser import Fragments, rasterise
from drdm_pipeline.rendering.rotations import rotation, unit
from drdm_pipeline.rendering.skeleton import LEFT, Landmark

SUPERSAMPLING = 4
LIGHT = (-0.25, -0.35, 0.9)
# Radians by which each hand turns about its length and its fingers curl, and how far they and the thumb close up.
HANGING, RAISED = (0.85, -0.2, 0.85), (torch.pi, -0.14, 0.4)
TOES_OUT, FROM_ABOVE = 0.15, 0.3  # radians
SHOE_SIZE = 0.88  # the shell is loose
SHOE_TOP, SOLE = 0.12, 0.24  # decimetres
PALM_EDGE = 0.15  # the thumb lies beyond


def posed(mesh: BodyMesh, turn: float, curl: float, closing: float) -> Tensor:
    """The mesh's vertices in hand lengths from the wrist: across, towards the fingertips, and towards the viewer."""
    pivots, vertices = mesh.pivot_shapes[:, 0], mesh.shapes[:, 0]
    knuckles = unit(pivots[Landmark.LEFT_LITTLE_KNUCKLE] - pivots[Landmark.LEFT_INDEX_KNUCKLE])
    for bones in ([LEFT.fingertips], [LEFT.fingers, LEFT.fingertips]):
        pivot = pivots[bones[0]]
        bent = (vertices - pivot) @ rotation(-curl * knuckles[None])[0].T + pivot
        vertices = torch.lerp(vertices, bent, mesh.bone_weights[:, bones].sum(1, keepdim=True))
    along = unit(pivots[LEFT.fingers] - pivots[LEFT.hand])
    across = unit(knuckles - along * (knuckles @ along))
    local = (vertices - pivots[LEFT.hand]) @ torch.stack([across, along, torch.linalg.cross(along, across)]).T
    fingers = (mesh.layer == Layer.SKIN) & (mesh.bone_weights[:, LEFT.fingertips] > 0.5)
    x, y, z = (local / local[fingers, 1].max()).T
    z = z * (1 - 0.4 * closing * ((-x - PALM_EDGE) / 0.1).clamp(0, 1))
    x = x + 0.72 * closing * (-x - PALM_EDGE).relu()
    x = x * (1 - 0.6 * closing * (y - 0.45).clamp(0, 1))
    return torch.stack([x, y, z], 1) @ rotation(torch.tensor([[0, turn, 0]]))[0].T


def _fragments(mesh: BodyMesh, vertices: Tensor, shown: Tensor) -> tuple[Fragments, Tensor]:
    """What is seen of the vertices where `shown` is positive, and how squarely that faces the light."""
    points = (vertices[:, :2] * LENGTH + torch.tensor(ORIGIN)) * SUPERSAMPLING
    shape = SHAPE[0] * SUPERSAMPLING, SHAPE[1] * SUPERSAMPLING
    fragments = rasterise(points[None], vertices[None, :, 2], shown[None], mesh.triangles, shape)
    normals = -unit(fragments.interpolate(mesh.normals(vertices[None])))
    return fragments, (normals @ unit(torch.tensor(LIGHT))).relu()


def _shrunk(brightness: Tensor, opacity: Tensor) -> Tensor:
    brightness, opacity = F.avg_pool2d(torch.stack([brightness, opacity]), SUPERSAMPLING)
    return torch.stack([torch.where(opacity > 0, brightness / opacity, 0.3), opacity])


def hand(mesh: BodyMesh, vertices: Tensor) -> Tensor:
    """[(brightness, opacity), height, width]; a brightness of one half is the skin's own."""
    on_arm = (mesh.layer == Layer.SKIN) * mesh.bone_weights[:, list(LEFT.arm[1:])].sum(1) - 0.5
    fragments, facing = _fragments(mesh, vertices, on_arm)
    light = 0.45 + 0.55 * facing
    brightness, depth, opacity = fragments.to_image(
        torch.stack([light, fragments.interpolate(vertices[:, 2:])[:, 0], torch.ones_like(light)], 1)
    )[0]
    # The gaps between fingers lie behind their surroundings, and get less light.
    nearby = F.avg_pool2d(torch.stack([depth, opacity]), 41, 1, 20)
    brightness = brightness * (1 - (7 * (nearby[0] / nearby[1].clamp_min(1e-3) - depth)).clamp(0, 0.35))
    return _shrunk(brightness / brightness[opacity > 0].median() / 2, opacity)


def shoe(mesh: BodyMesh) -> Tensor:
    """A dark, laced trainer with a pale sole, from the front and above; its brightness is its own grey."""
    rest = mesh.shapes[:, 0] - mesh.pivot_shapes[LEFT.foot, 0]
    on_foot = (mesh.layer == Layer.SHOES) & (mesh.rest.x > 0)
    rest[:, 1] = rest[:, 1] + 0.12 * (rest[:, 1] - rest[on_foot, 1].min()) * (rest[:, 2] / 1.5).clamp(0, 1)  # a toe box
    turned = rest @ rotation(torch.tensor([[0, TOES_OUT, 0]]))[0].T @ rotation(torch.tensor([[FROM_ABOVE, 0, 0]]))[0].T
    vertices = turned * torch.tensor([1, -1, 1]) / (UNITS_PER_TORSO * TIP_LENGTH) * SHOE_SIZE
    fragments, facing = _fragments(mesh, vertices, on_foot * (SHOE_TOP - rest[:, 1]) - 1e-3)
    x, y, z = fragments.interpolate(rest).T
    on_sole = y < rest[on_foot, 1].min() + SOLE
    on_lace = ((x - 0.06 * z).abs() < 0.17) & (z > 0.35) & (z < 1.15) & ((z - y) % 0.26 < 0.08) & ~on_sole
    grey = torch.where(on_sole, 0.85, torch.where(on_lace, 0.5, 0.17)) * (0.55 + 0.45 * facing) + 0.14 * facing**12
    outside = (facing > 0) | (y < -SOLE)  # the leg fills its opening
    return _shrunk(*fragments.to_image(torch.stack([grey * outside, outside.float()], 1))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=TIPS_FILE)
    mesh = BodyMesh()
    tips = torch.cat([*(hand(mesh, posed(mesh, *shape)) for shape in (HANGING, RAISED)), shoe(mesh)], 2)
    Image.fromarray((255 * tips).round().byte().permute(1, 2, 0).numpy()).save(parser.parse_args().output)


if __name__ == "__main__":
    main()
