"""Render the body mesh's left arm and leg, straightened, for skin that clothes hide in a photo."""

import argparse
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from drdm_pipeline.conditioning.heads import UNITS_PER_TORSO
from drdm_pipeline.conditioning.skin import HALF_WIDTH, LIMBS_FILE, SHAPE
from drdm_pipeline.people.limbs import STATIONS
from drdm_pipeline.rendering.body import BodyMesh, Layer
from drdm_pipeline.rendering.keypoints import SHOULDER_LIFT, WRIST_OVERSHOOT
from drdm_pipeline.rendering.rasteriser import rasterise
from drdm_pipeline.rendering.rotations import unit
from drdm_pipeline.rendering.skeleton import LEFT, Bone

SUPERSAMPLING = 4
LIGHT = (0.1, -0.3, 0.95)
BUILD = (1.0, *[1 / 6] * 3, 0, 0, 0.3, *[1 / 6] * 3, 0, 0, 0.3)  # an adult of neither sex, with some muscle
JOINT_BLEND = 0.5  # decimetres
SHINE = 0.1
# `along`: past these, the mesh turns into the trunk, hand or foot, so the limb goes on as it is there.
ARM_SPAN, LEG_SPAN = (0.45, 1.93), (0.28, 1.93)


def straightened(vertices: Tensor, joints: Tensor) -> Tensor:
    """`vertices` in decimetres from the middle joint: across, along and towards the viewer."""
    root, middle, end = joints
    local = []
    for heading in (unit(middle - root), unit(end - middle)):
        outward = torch.tensor([1.0, 0, 0])
        across = unit(outward - heading * (outward @ heading))
        local.append((vertices - middle) @ torch.stack([across, heading, torch.linalg.cross(heading, across)]).T)
    upper, lower = local
    return torch.lerp(upper, lower, ((upper + lower)[:, 1:2] / 4 / JOINT_BLEND + 0.5).clamp(0, 1))


def picture(
    mesh: BodyMesh, vertices: Tensor, joints: Tensor, bones: tuple[Bone, ...], span: tuple[float, float]
) -> Tensor:
    """[(brightness, opacity), height, width]; a brightness of one half is the skin's own."""
    local, (upper, lower) = straightened(vertices, joints), joints.diff(dim=0).norm(dim=1)
    along = 1 + local[:, 1] / torch.where(local[:, 1] < 0, upper, lower)
    height, width = (side * SUPERSAMPLING for side in SHAPE)

    def row(place: Tensor) -> Tensor:
        return (place - STATIONS[0]) / (STATIONS[-1] - STATIONS[0]) * height

    points = torch.stack([(local[:, 0] / UNITS_PER_TORSO / HALF_WIDTH + 1) / 2 * width, row(along)], 1)
    on_limb = (mesh.layer == Layer.SKIN) * mesh.bone_weights[:, list(bones)].sum(1) - 0.4
    fragments = rasterise(points[None], local[None, :, 2], on_limb[None], mesh.triangles, (height, width))
    facing = (-unit(fragments.interpolate(mesh.normals(local[None]))) @ unit(torch.tensor(LIGHT))).relu()
    light = 0.5 + 0.5 * facing + SHINE * facing**24
    maps = fragments.to_image(torch.stack([light, torch.ones_like(light)], 1))[0]
    maps = maps[:, torch.arange(height).clamp(*row(torch.tensor(span)).long())]
    brightness, opacity = F.avg_pool2d(maps, SUPERSAMPLING)
    brightness = brightness / brightness[opacity == 1].median() / 2
    return torch.stack([torch.where(opacity > 0, brightness / opacity, 0.3), opacity])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=LIMBS_FILE)
    mesh = BodyMesh()
    vertices, pivots = (torch.tensor(BUILD) @ shapes for shapes in (mesh.shapes, mesh.pivot_shapes))
    shoulder, elbow, wrist = pivots[list(LEFT.arm[:3])]
    arm = [shoulder + SHOULDER_LIFT * unit(shoulder - elbow), elbow, torch.lerp(elbow, wrist, 1 + WRIST_OVERSHOOT)]
    limbs = [
        picture(mesh, vertices, torch.stack(arm), LEFT.arm, ARM_SPAN),
        picture(mesh, vertices, pivots[list(LEFT.leg)], LEFT.leg, LEG_SPAN),
    ]
    pixels = (255 * torch.cat(limbs, 2).clamp(0, 1)).round().byte().permute(1, 2, 0).numpy()
    Image.fromarray(pixels).save(parser.parse_args().output, optimize=True)


if __name__ == "__main__":
    main()
