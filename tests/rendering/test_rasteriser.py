import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from drdm_pipeline.rendering.rasteriser import rasterise

HEIGHT, WIDTH = 12, 16
CENTRES = torch.cartesian_prod(torch.arange(HEIGHT), torch.arange(WIDTH)).flip(1) + 0.5
WHOLE_PICTURE = [(-1, -1), (60, -1), (-1, 60)]
MARGIN = 0.01  # pixels: a centre nearer than this to an edge may fall on either side

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
# Eighths are exact in floating point, and often put an edge right through a pixel's centre.
coordinates = st.integers(-40, 160).map(lambda eighths: eighths / 8)
points = st.tuples(coordinates, coordinates)
triangles = st.lists(points, min_size=3, max_size=3)
corner_values = st.lists(st.integers(-10, 10), min_size=3, max_size=3)


def draw(corners, depth=None, coverage=None):
    """Rasterise one picture of separate triangles, three corners each."""
    ones = [1] * len(corners)
    corners, depth, coverage = (torch.tensor([each]).float() for each in (corners, depth or ones, coverage or ones))
    return rasterise(corners, depth, coverage, torch.arange(len(ones)).view(-1, 3), (HEIGHT, WIDTH))


def covered(fragments):
    return fragments.to_image(torch.ones(len(fragments.pixel), 1)).flatten() > 0


def twice_area(triangle):
    (ax, ay), (bx, by), (cx, cy) = triangle
    return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)


def distance_inside(triangle):
    """From each pixel's centre to the nearest edge's line; negative outside."""
    start = torch.tensor(triangle if twice_area(triangle) > 0 else triangle[::-1]).float()
    along = torch.nn.functional.normalize(start.roll(-1, 0) - start, dim=1)
    offset = CENTRES[:, None] - start
    return (along[:, 0] * offset[..., 1] - along[:, 1] * offset[..., 0]).amin(1)


def plane(values):
    """What `values` at the corners of `WHOLE_PICTURE` come to at each pixel's centre."""
    origin, right, down = values
    return origin + (CENTRES + 1) / 61 @ torch.tensor([right - origin, down - origin]).float()


@seeded
@given(triangles)
def test_a_triangle_covers_the_pixel_centres_inside_it(triangle):
    assume(twice_area(triangle) != 0)
    drawn, inside = covered(draw(triangle)), distance_inside(triangle)
    assert drawn[inside > MARGIN].all()
    assert not drawn[inside < -MARGIN].any()


@seeded
@given(triangles)
def test_interpolating_the_corners_gives_each_pixels_centre(triangle):
    fragments = draw(triangle)
    torch.testing.assert_close(fragments.interpolate(torch.tensor(triangle)), CENTRES[fragments.pixel])


@seeded
@given(st.integers(1, 8 * WIDTH - 1), st.integers(1, 8 * HEIGHT - 1))
def test_a_fan_of_triangles_leaves_no_cracks_and_draws_each_pixel_once(x, y):
    frame = [(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)]
    fan = [corner for side in range(4) for corner in ((x / 8, y / 8), frame[side - 1], frame[side])]
    assert draw(fan).pixel.tolist() == list(range(HEIGHT * WIDTH))


@seeded
@given(corner_values, corner_values)
def test_the_nearer_of_two_crossing_planes_shows(first, second):
    shows_second = draw(WHOLE_PICTURE * 2, depth=first + second).corners[:, 0] == 3
    lead = plane(second) - plane(first)
    clear = lead.abs() > 1e-3
    assert torch.equal(shows_second[clear], lead[clear] > 0)


@seeded
@given(corner_values)
def test_a_cut_reveals_what_lies_behind(coverage):
    fragments = draw(WHOLE_PICTURE * 2, depth=[0, 0, 0, 1, 1, 1], coverage=[1, 1, 1, *coverage])
    clear = plane(coverage).abs() > 1e-3
    assert torch.equal((fragments.corners[:, 0] == 3)[clear], plane(coverage)[clear] > 0)


@seeded
@given(triangles, triangles)
def test_pictures_in_a_batch_do_not_mix(first, second):
    corners, ones = torch.tensor([first, second]), torch.ones(2, 3)
    batch = rasterise(corners, ones, ones, torch.tensor([[0, 1, 2]]), (HEIGHT, WIDTH))
    assert torch.equal(covered(batch), torch.cat([covered(draw(first)), covered(draw(second))]))
    torch.testing.assert_close(batch.interpolate(corners), CENTRES[batch.pixel])


def test_a_triangle_with_no_area_draws_nothing():
    assert not covered(draw([(0.5, 0.5), (4.5, 4.5), (8.5, 8.5)])).any()
