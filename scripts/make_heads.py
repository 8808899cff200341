"""Render the body mesh's head at each turn, for people who are turned to a side that no photo shows."""

import argparse
import math
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from drdm_pipeline.conditioning.heads import CENTRE, HEADS_FILE, PIXELS_PER_UNIT, SHAPE, TURNS
from drdm_pipeline.rendering.body import BodyMesh, Layer
from drdm_pipeline.rendering.face import Face
from drdm_pipeline.rendering.rotations import rotation, unit
from drdm_pipeline.rendering.surface import SUPERSAMPLING, find_surface

SKIN = (0.72, 0.55, 0.46)  # the pictures are relative to it
LIGHT = (0.0, 0.4, 0.9)  # from straight ahead, so that a picture can be mirrored
ANCESTRIES = [1, 2, 3, 7, 8, 9]  # the female and male shapes, whose mean is an adult of neither
NECK_FADE = (5.75, 6.15)
FEATURES = {
    "brow_y": 7.5,
    "brow_thickness": 0.04,
    "brow_opacity": 0.75,
    "lash_thickness": 0.07,
    "lash_darkness": 0.5,
    "lip_width": 0.25,
    "lip_thickness": 0.085,
    "lip_redness": 0.65,
    "smiling": 0.0,
    "blush": 0.4,
    "beard": 0.0,
}


def picture(mesh: BodyMesh, degrees: float) -> Tensor:
    """[(red, green, blue, opacity), height, width]; a colour of one half is the skin's own."""
    shape = mesh.shapes[:, 0] + mesh.shapes[:, ANCESTRIES].mean(1)
    shape = shape + (mesh.shapes[:, 0] - shape)[mesh.nose_and_ears].mean(0)  # so that the landmarks hold
    turn = rotation(torch.tensor([[0, math.radians(degrees), 0]]))[0]
    vertices = (shape - torch.tensor(CENTRE)) @ turn.T
    size = torch.tensor(SHAPE[::-1])
    screen = torch.cat([vertices[:, :2] * torch.tensor([1, -1]) * PIXELS_PER_UNIT + size / 2, vertices[:, 2:]], 1)
    shown = (mesh.layer <= Layer.EYES) * (mesh.rest.y - NECK_FADE[0])
    surface = find_surface(screen[None], mesh.normals(vertices[None]), shown[None], mesh, SHAPE[::-1])

    features = {name: torch.tensor([[value]]) for name, value in FEATURES.items()}
    face, skin = Face(hair_colour=torch.tensor([[0.25, 0.17, 0.13]]), **features), torch.tensor(SKIN)
    light = 0.58 + 0.5 * (surface.normal @ unit(torch.tensor(LIGHT))).relu()
    colour = face.paint(skin.expand(len(light), 3), surface) / skin * light[:, None]
    opacity = (surface.coverage / (NECK_FADE[1] - NECK_FADE[0])).clamp(0, 1)
    maps = surface.fragments.to_image(torch.stack([surface.depth, torch.ones_like(light), opacity], 1))[0]
    # What lies behind its surroundings, such as the neck under the chin, gets less light.
    nearby = F.avg_pool2d(maps[:2], 25, 1, 12)
    occlusion = (1.5 * (nearby[0] / nearby[1].clamp_min(1e-3) - maps[0])).clamp(0, 0.2)
    colour = surface.fragments.to_image(colour, background=0.75)[0] * (1 - occlusion * maps[1])
    colour = colour / colour[0, maps[2] > 0.5].median()
    return F.avg_pool2d(torch.cat([colour / 2, maps[2:]]), SUPERSAMPLING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=HEADS_FILE)
    mesh = BodyMesh()
    heads = torch.cat([picture(mesh, degrees) for degrees in TURNS], 2)
    pixels = (255 * heads.clamp(0, 1)).round().byte().permute(1, 2, 0).numpy()
    Image.fromarray(pixels).save(parser.parse_args().output, optimize=True)


if __name__ == "__main__":
    main()
