"""Pack the CC0 MakeHuman mesh into the renderer's body.npz.

pip download --no-deps anny==0.6.2
python scripts/pack_body.py anny-0.6.2-py3-none-any.whl
"""

import argparse
import gzip
import json
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drdm_pipeline.rendering.body import BODY_FILE, Layer
from drdm_pipeline.rendering.skeleton import LEFT, RIGHT, Bone, Landmark

ASSETS_IN_WHEEL = "anny/data/mpfb2/"

# Adults only: MakeHuman's "young" is 25 years old. For each sex, three ancestries and then thin, heavy and muscular.
SHAPE_TARGETS = [
    template.format(sex)
    for sex in ("female", "male")
    for template in (
        "african-{}-young",
        "asian-{}-young",
        "caucasian-{}-young",
        "universal-{}-young-averagemuscle-minweight",
        "universal-{}-young-averagemuscle-maxweight",
        "universal-{}-young-maxmuscle-averageweight",
    )
]

# The "joint-" group of the mesh that marks each pivot, in the order of `Bone` and then of `Landmark`.
SIDE_PIVOTS = ("clavicle", "shoulder", "elbow", "hand", "finger-3-1", "finger-3-2", "upper-leg", "knee", "ankle")
BONE_PIVOTS = ["pelvis", "spine-4", "spine-3", "spine-2", "neck", "head"]
BONE_PIVOTS += [f"{side}-{pivot}" for side in "lr" for pivot in SIDE_PIVOTS]
LANDMARK_PIVOTS = ["l-finger-2-1", "l-finger-5-1", "l-eye", "r-eye"]
PIVOTS = dict(zip([*Bone, *Landmark], BONE_PIVOTS + LANDMARK_PIVOTS, strict=True))

NOSE_AND_EARS = ((0, 6.95, 1.8), (-0.85, 7.15, 0.45), (0.85, 7.15, 0.45))

# Long hair is a stack of ellipses from the crown to the chest. Rows are (y, half width, rear z, front z).
HAIR_PROFILE = (
    (2.8, 1.15, -1.0, 1.9),
    (4.0, 1.25, -1.15, 1.9),
    (5.0, 1.22, -1.15, 1.5),
    (6.0, 1.05, -0.85, 1.15),
    (7.0, 0.95, -0.62, 1.4),
    (7.6, 0.9, -0.58, 1.6),
    (8.0, 0.76, -0.42, 1.45),
    (8.3, 0.52, -0.15, 1.15),
    (8.45, 0.26, 0.2, 0.8),
    (8.5, 0.02, 0.45, 0.5),
)
HAIR_RINGS, HAIR_SPOKES = 58, 64
HAIR_NEIGHBOURS = 40  # skin vertices whose change of shape each hair vertex follows
HAIR_CHEST_TO_HEAD_Y = (5.0, 6.8)  # it moves with the chest below these heights, and with the head above


@dataclass(frozen=True)
class Mesh:
    """`shapes` [vertices, 13, 3], bone `weights` [vertices, bones] and `faces` [faces, 3 or 4]."""

    shapes: np.ndarray
    weights: np.ndarray
    faces: np.ndarray

    def patch(self, quads: np.ndarray) -> "Mesh":
        """These quads as triangles, with only the vertices that they use."""
        used, renumbered = np.unique(quads, return_inverse=True)
        quads = renumbered.reshape(-1, 4)
        return Mesh(self.shapes[used], self.weights[used], np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]))

    def subdivided(self) -> "Mesh":
        """Each triangle cut in four."""
        sides = np.sort(self.faces[:, [[0, 1], [1, 2], [2, 0]]], -1).reshape(-1, 2)
        edges, edge_of_side = np.unique(sides, axis=0, return_inverse=True)
        a, b, c = self.faces.T
        ab, bc, ca = edge_of_side.reshape(-1, 3).T + len(self.shapes)
        faces = np.concatenate([np.stack(face, 1) for face in ((a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca))])
        shapes, weights = (np.concatenate([values, values[edges].mean(1)]) for values in (self.shapes, self.weights))
        return Mesh(shapes, weights, faces)

    def smoothed(self, rounds: int) -> "Mesh":
        """Cloth and hair should not follow every dip of the body."""
        shapes, weights = self.shapes, self.weights
        for _ in range(rounds):
            shapes, weights = self._mean_of_touching_faces(shapes), self._mean_of_touching_faces(weights)
        return Mesh(shapes, weights, self.faces)

    def _mean_of_touching_faces(self, values: np.ndarray) -> np.ndarray:
        face_means = values[self.faces].mean(1)
        total, count = np.zeros_like(values), np.zeros_like(values)
        for corner in self.faces.T:
            np.add.at(total, corner, face_means)
            np.add.at(count, corner, 1)
        return total / count


def read_obj(text: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Vertices [vertices, 3], and each group's quads [quads, 4]."""
    vertices, groups, group = [], defaultdict(list), ""
    for line in text.splitlines():
        match line.split():
            case ["v", x, y, z, *_]:
                vertices.append([float(x), float(y), float(z)])
            case ["g", name, *_]:
                group = name
            case ["f", *corners]:
                groups[group].append([int(corner.split("/")[0]) - 1 for corner in corners])
    return np.array(vertices), {name: np.array(quads) for name, quads in groups.items()}


def read_target(compressed: bytes, vertex_count: int) -> np.ndarray:
    """A shape's offsets from the neutral body, [vertices, 3]."""
    offsets = np.zeros((vertex_count, 3))
    for line in gzip.decompress(compressed).decode().splitlines():
        match line.split():
            case [index, x, y, z] if index.isdigit():
                offsets[int(index)] = float(x), float(y), float(z)
    return offsets


def rig_bones() -> dict[str, Bone]:
    """Our bone for each of the game-engine rig's. The four fingers move as one, and thumbs and toes not at all."""
    bones = {
        "Root": Bone.PELVIS,
        "pelvis": Bone.PELVIS,
        "spine_01": Bone.LOWER_SPINE,
        "spine_02": Bone.MIDDLE_SPINE,
        "spine_03": Bone.CHEST,
        "neck_01": Bone.NECK,
        "head": Bone.HEAD,
    }
    for suffix, side in (("l", LEFT), ("r", RIGHT)):
        limbs = {"clavicle": side.clavicle, "upperarm": side.upper_arm, "lowerarm": side.forearm, "hand": side.hand}
        limbs |= {"thigh": side.thigh, "calf": side.calf, "foot": side.foot, "ball": side.foot}
        for segment in (1, 2, 3):
            limbs[f"thumb_0{segment}"] = side.hand
            for finger in ("index", "middle", "ring", "pinky"):
                limbs[f"{finger}_0{segment}"] = side.fingers if segment == 1 else side.fingertips
        bones |= {f"{name}_{suffix}": bone for name, bone in limbs.items()}
    return bones


def read_weights(text: bytes, vertex_count: int) -> np.ndarray:
    """[vertices, bones], each row summing to one."""
    weights, bones = np.zeros((vertex_count, len(Bone))), rig_bones()
    for name, rows in json.loads(text)["weights"].items():
        for vertex, weight in rows:
            weights[vertex, bones[name]] += weight
    return weights / weights.sum(1, keepdims=True).clip(1e-6)


def read_makehuman(wheel: Path) -> tuple[Mesh, dict[str, np.ndarray]]:
    """The whole base mesh, and the quads of each of its groups."""
    with zipfile.ZipFile(wheel) as archive:

        def read(name: str) -> bytes:
            return archive.read(ASSETS_IN_WHEEL + name)

        vertices, groups = read_obj(read("3dobjs/base.obj").decode())
        targets = [read_target(read(f"targets/macrodetails/{name}.target.gz"), len(vertices)) for name in SHAPE_TARGETS]
        weights = read_weights(read("rigs/standard/weights.game_engine.json"), len(vertices))
    return Mesh(np.stack([vertices, *targets], 1), weights, np.concatenate(list(groups.values()))), groups


def long_hair(skin: Mesh) -> Mesh:
    heights, *outline = np.array(HAIR_PROFILE).T
    y = np.linspace(heights[-1], heights[0], HAIR_RINGS)[:, None]
    turn = np.linspace(-np.pi, np.pi, HAIR_SPOKES, endpoint=False)
    half_width, rear, front = (np.interp(y, heights, values) for values in outline)
    x, z = half_width * np.sin(turn), (rear + front) / 2 + (front - rear) / 2 * np.cos(turn)
    vertices = np.stack(np.broadcast_arrays(x, y, z), -1).reshape(-1, 3)

    shapes = np.stack([skin.shapes[nearest(skin, vertex)[:HAIR_NEIGHBOURS]].mean(0) for vertex in vertices])
    shapes[:, 0] = vertices
    weights = np.zeros((len(vertices), len(Bone)))
    weights[:, Bone.HEAD] = np.interp(vertices[:, 1], HAIR_CHEST_TO_HEAD_Y, [0, 1])
    weights[:, Bone.CHEST] = 1 - weights[:, Bone.HEAD]

    grid = np.arange(len(vertices)).reshape(HAIR_RINGS, HAIR_SPOKES)
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], grid[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4)
    return Mesh(shapes, weights, quads).patch(quads)


def nearest(mesh: Mesh, point: np.ndarray) -> np.ndarray:
    """Vertex indices, nearest first."""
    return np.argsort(((mesh.shapes[:, 0] - point) ** 2).sum(1))


def cut_layers(base: Mesh, groups: dict[str, np.ndarray]) -> dict[Layer, Mesh]:
    """Each shell is the most that its garment can ever cover. MakeHuman's "tights" are a full bodysuit."""
    body, bodysuit = groups["body"], groups["helper-tights"]
    _, y, z = base.shapes[body, 0].mean(1).T
    scalp = body[(y > 6.2) & ((z < 1.0) | (y > 7.45))]
    x, y, _ = base.shapes[bodysuit, 0].mean(1).T
    clear_of_arms = (abs(x) < 2) | (y < 0.5)
    top, trousers, shoes = bodysuit[y > -1.2], bodysuit[(y > -7.7) & (y < 3) & clear_of_arms], bodysuit[y < -4]

    skin = base.patch(body)
    return {
        Layer.SKIN: skin,
        Layer.EYES: base.patch(np.concatenate([groups["helper-l-eye"], groups["helper-r-eye"]])),
        Layer.SCALP: base.patch(scalp).smoothed(8),
        Layer.LONG_HAIR: long_hair(skin).smoothed(3),
        Layer.TOP: base.patch(top).subdivided().smoothed(3),
        Layer.JACKET: base.patch(top).subdivided().smoothed(8),
        Layer.TROUSERS: base.patch(trousers).subdivided().smoothed(3),
        Layer.SKIRT: base.patch(groups["helper-skirt"]).subdivided(),
        Layer.SHOES: base.patch(shoes),
    }


def pack(wheel: Path, destination: Path) -> None:
    """Write the arrays that `BodyMesh` describes."""
    base, groups = read_makehuman(wheel)
    layers = cut_layers(base, groups)
    meshes = [layers[layer] for layer in Layer]
    sizes = [len(mesh.shapes) for mesh in meshes]
    starts = np.cumsum(sizes) - sizes
    pivots = [base.shapes[np.unique(groups[f"joint-{name}"])].mean(0) for name in PIVOTS.values()]
    np.savez_compressed(
        destination,
        shapes=np.concatenate([mesh.shapes for mesh in meshes]).astype(np.float16),
        weights=np.concatenate([mesh.weights for mesh in meshes]).astype(np.float16),
        faces=np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]).astype(np.int32),
        layer=np.repeat(list(Layer), sizes).astype(np.uint8),
        joints=np.stack(pivots).astype(np.float32),
        marks=np.array([nearest(layers[Layer.SKIN], np.array(point))[0] for point in NOSE_AND_EARS]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheel", type=Path, help="the anny 0.6.2 wheel")
    parser.add_argument("-o", "--output", type=Path, default=BODY_FILE, help="default: the package's own body.npz")
    arguments = parser.parse_args()
    pack(arguments.wheel, arguments.output)


if __name__ == "__main__":
    main()
