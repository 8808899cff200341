"""Render the body mesh's left hand, from the back and from the palm, for hands that a photo hides."""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from drdm_pipeline.compositing.hands import HANDS_FILE, LENGTH, SHAPE, WRIST
from drdm_pipeline.rendering.body import BodyMesh, Layer
from drdm_pipeline.rendering.rasteriser import rasterise
from drdm_pipeline.rendering.rotations import rotation, unit
from drdm_pipeline.rendering.skeleton import LEFT, Landmark

SUPERSAMPLING = 4
LIGHT = (-0.25, -0.35, 0.9)
# Radians by which each hand turns about its length and its fingers curl, and how far they and the thumb close up.
HANGING, RAISED = (0.85, 0.25, 1.0), (torch.pi, -0.14, 0.4)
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
    x = x + 0.72 * closing * (-x - PALM_EDGE).relu()
    x = x * (1 - 0.45 * closing * (y - 0.45).clamp(0, 1))
    return torch.stack([x, y, z], 1) @ rotation(torch.tensor([[0, turn, 0]]))[0].T


def picture(mesh: BodyMesh, vertices: Tensor) -> Tensor:
    """[(brightness, opacity), height, width]; a brightness of one half is the skin's own."""
    on_arm = (mesh.layer == Layer.SKIN) * mesh.bone_weights[:, list(LEFT.arm[1:])].sum(1) - 0.5
    points = (vertices[:, :2] * LENGTH + torch.tensor(WRIST)) * SUPERSAMPLING
    shape = SHAPE[0] * SUPERSAMPLING, SHAPE[1] * SUPERSAMPLING
    fragments = rasterise(points[None], vertices[None, :, 2], on_arm[None], mesh.triangles, shape)
    normals = -unit(fragments.interpolate(mesh.normals(vertices[None])))
    light = 0.45 + 0.55 * (normals @ unit(torch.tensor(LIGHT))).relu()
    brightness, depth, opacity = fragments.to_image(
        torch.stack([light, fragments.interpolate(vertices[:, 2:])[:, 0], torch.ones_like(light)], 1)
    )[0]
    # The gaps between fingers lie behind their surroundings, and get less light.
    nearby = F.avg_pool2d(torch.stack([depth, opacity]), 41, 1, 20)
    brightness = brightness * (1 - (7 * (nearby[0] / nearby[1].clamp_min(1e-3) - depth)).clamp(0, 0.35))
    brightness = brightness / brightness[opacity > 0].median() / 2
    brightness, opacity = F.avg_pool2d(torch.stack([brightness, opacity]), SUPERSAMPLING)
    return torch.stack([torch.where(opacity > 0, brightness / opacity, 0.4), opacity])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=HANDS_FILE)
    mesh = BodyMesh()
    hands = torch.cat([picture(mesh, posed(mesh, *shape)) for shape in (HANGING, RAISED)], 2)
    Image.fromarray((255 * hands).round().byte().permute(1, 2, 0).numpy()).save(parser.parse_args().output)


if __name__ == "__main__":
    main()
