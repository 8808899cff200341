import pytest
import torch

from drdm_pipeline.people.parts import Part
from drdm_pipeline.rendering.body import BodyMesh, Layer, draw_physique
from drdm_pipeline.rendering.camera import Camera, Framing
from drdm_pipeline.rendering.dice import Dice
from drdm_pipeline.rendering.extras import Extras
from drdm_pipeline.rendering.poses import draw_pose
from drdm_pipeline.rendering.props import Prop
from drdm_pipeline.rendering.skeleton import LEFT, RIGHT
from drdm_pipeline.rendering.skinning import pose_figure
from drdm_pipeline.rendering.styling import restyled
from drdm_pipeline.rendering.surface import find_surface
from drdm_pipeline.rendering.wardrobe import Outfit


@pytest.fixture(scope="module")
def mesh():
    return BodyMesh()


def chest(points):
    return (points.arm < 0.1) & (points.y > 3.3) & (points.y < 4.0) & (points.z > 0.5)


def hips(points):
    return (points.arm < 0.1) & (points.y > -0.4) & (points.y < 0.8)


def both_dice(count, seed):
    return Dice.seeded(count, seed), Extras.for_share(0.8, count, seed)


def outfitted(dice, extras, mesh):
    physique = draw_physique(dice, extras, mesh)
    outfit = restyled(Outfit.draw(dice, extras, physique.male), extras, physique.male)
    return outfit, outfit.dress(physique, mesh)


def dressed(dice, extras, mesh):
    return outfitted(dice, extras, mesh)[1]


@pytest.fixture(scope="module")
def crowd(mesh):
    return outfitted(*both_dice(100, seed=6), mesh)


@pytest.mark.parametrize("seed", range(4))
def test_every_outfit_covers_the_chest_and_hips(mesh, seed):
    coverage = dressed(*both_dice(100, seed), mesh).coverage

    def covered(layer, region):
        return coverage[:, (mesh.layer == layer) & region(mesh.rest)] > 0

    # The top and the jacket are cut from one shell, so their vertices correspond.
    top_chest = chest(mesh.shells[Layer.TOP])
    top, jacket = (coverage[:, mesh.layer == layer][:, top_chest] > 0 for layer in (Layer.TOP, Layer.JACKET))
    assert top_chest.any()
    assert (top | jacket).all()
    assert (covered(Layer.TROUSERS, hips).all(1) ^ covered(Layer.SKIRT, hips).all(1)).all()


def test_no_pose_shows_skin_on_the_chest_or_hips(mesh):
    (dice, extras), size = both_dice(32, seed=5), (88, 128)
    figure = dressed(dice, extras, mesh)
    posed = pose_figure(figure, draw_pose(dice, extras, figure), mesh)
    screen = Camera.draw(dice, extras, posed.pivots, torch.tensor(Framing.UPPER_BODY), size).project(posed.vertices)
    surface = find_surface(screen, mesh.normals(posed.vertices), figure.coverage, mesh, size)
    for region in (chest, hips):
        shown = surface.layer[region(surface.rest)]
        assert len(shown) > 10_000
        assert (shown == Layer.SKIN).sum() == 0, region.__name__


def test_skin_deep_inside_a_garment_is_not_drawn(mesh, crowd):
    coverage = crowd[1].coverage
    mid_hips = (mesh.layer == Layer.SKIN) & hips(mesh.rest) & (mesh.rest.y > 0) & (mesh.rest.y < 0.5)
    assert coverage[:, mid_hips].max() < 0


def test_no_waistband_hides_the_fingers(mesh, crowd):
    fingertips = mesh.bone_weights[:, [LEFT.fingertips, RIGHT.fingertips]].sum(1) > 0.5
    assert crowd[1].coverage[:, fingertips & (mesh.layer == Layer.SKIN)].min() > 0


def test_each_prop_is_worn_by_some_and_not_by_others(mesh, crowd):
    for prop in Prop:
        assert 0 < (crowd[1].coverage[:, mesh.layer == prop] > 0).any(1).sum() < 60, prop.name


def test_accessories_count_as_the_person(crowd):
    outfit, figure = crowd
    one_piece, tights = outfit.top.one_piece[:, 0], outfit.tights[:, 0]
    assert (figure.parts[:, Prop.HAT] == Part.HAIR).all()
    assert (figure.parts[:, Prop.TAILS] == Part.UPPER).all()
    assert figure.parts[one_piece & tights, Layer.TROUSERS].unique().tolist() == [Part.LOWER]
    for bag in (Prop.SHOULDER_BAG, Prop.HAND_BAG):
        assert figure.parts[one_piece, bag].unique().tolist() == [Part.UPPER]
        assert figure.parts[~one_piece, bag].unique().tolist() == [Part.UPPER, Part.LOWER]


def test_a_hand_bag_hangs_from_the_hand(mesh, crowd):
    figure = crowd[1]
    posed = pose_figure(figure, draw_pose(*both_dice(100, seed=7), figure), mesh)
    for side in (LEFT, RIGHT):
        carriers = figure.carrying[:, 0] == side.sign
        bags, fingers = posed.vertices[carriers][:, mesh.layer == Prop.HAND_BAG], posed.pivots[carriers, side.fingers]
        assert (bags - fingers[:, None]).norm(dim=-1).amin(1).max() < 0.8
        assert (bags.mean(1)[:, 1] < fingers[:, 1]).all()
