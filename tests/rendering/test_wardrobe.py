import pytest
import torch

from drdm_pipeline.rendering.body import BodyMesh, Layer, draw_physique
from drdm_pipeline.rendering.camera import Camera, Framing
from drdm_pipeline.rendering.dice import Dice
from drdm_pipeline.rendering.poses import draw_pose
from drdm_pipeline.rendering.skinning import pose_figure
from drdm_pipeline.rendering.surface import find_surface
from drdm_pipeline.rendering.wardrobe import Outfit


@pytest.fixture(scope="module")
def mesh():
    return BodyMesh()


def chest(points):
    return (points.arm < 0.1) & (points.y > 3.3) & (points.y < 4.0) & (points.z > 0.5)


def hips(points):
    return (points.arm < 0.1) & (points.y > -0.4) & (points.y < 0.8)


def dressed(dice, mesh):
    physique = draw_physique(dice, mesh)
    return Outfit.draw(dice, physique.male).dress(physique, mesh)


@pytest.mark.parametrize("seed", range(4))
def test_every_outfit_covers_the_chest_and_hips(mesh, seed):
    coverage = dressed(Dice.seeded(100, seed), mesh).coverage

    def covered(layer, region):
        return coverage[:, (mesh.layer == layer) & region(mesh.rest)] > 0

    # The top and the jacket are cut from one shell, so their vertices correspond.
    top_chest = chest(mesh.shells[Layer.TOP])
    top, jacket = (coverage[:, mesh.layer == layer][:, top_chest] > 0 for layer in (Layer.TOP, Layer.JACKET))
    assert top_chest.any()
    assert (top | jacket).all()
    assert (covered(Layer.TROUSERS, hips).all(1) ^ covered(Layer.SKIRT, hips).all(1)).all()


def test_no_pose_shows_skin_on_the_chest_or_hips(mesh):
    dice, size = Dice.seeded(32, seed=5), (88, 128)
    figure = dressed(dice, mesh)
    posed = pose_figure(figure, draw_pose(dice, figure.pivots), mesh)
    screen = Camera.draw(dice, posed.pivots, torch.tensor(Framing.UPPER_BODY), size).project(posed.vertices)
    surface = find_surface(screen, mesh.normals(posed.vertices), figure.coverage, mesh, size)
    for region in (chest, hips):
        shown = surface.layer[region(surface.rest)]
        assert len(shown) > 10_000
        assert (shown == Layer.SKIN).sum() == 0, region.__name__


def test_skin_deep_inside_a_garment_is_not_drawn(mesh):
    coverage = dressed(Dice.seeded(100, seed=6), mesh).coverage
    mid_hips = (mesh.layer == Layer.SKIN) & hips(mesh.rest) & (mesh.rest.y > 0) & (mesh.rest.y < 0.5)
    assert coverage[:, mid_hips].max() < 0
