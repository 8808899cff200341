"""A z-buffer rasteriser in plain torch, for a batch of meshes that share their triangles."""

from dataclasses import dataclass

import torch
from torch import Tensor

# A pixel this far outside a triangle, in barycentric terms, still counts, so that shared edges leave no cracks.
EDGE_TOLERANCE = 1e-4
# Depth above a triangle's index in one integer lets one scatter-max find the nearest triangle.
FARTHEST_DEPTH = -32
DEPTH_STEPS_PER_UNIT = 8192
INDEX_BITS = 32


@dataclass(frozen=True)
class Fragments:
    """The covered pixels of `count` pictures of `shape` (height, width).

    picture  [fragments]     which picture each is in
    pixel    [fragments]     its index in that picture, row by row
    corners  [fragments, 3]  the vertices of the triangle it shows
    weights  [fragments, 3]  their barycentric weights
    """

    count: int
    shape: tuple[int, int]
    picture: Tensor
    pixel: Tensor
    corners: Tensor
    weights: Tensor

    def interpolate(self, values: Tensor) -> Tensor:
        """[count, vertices, channels], or [vertices, channels] shared by all, to [fragments, channels]."""
        corners = self.corners if values.ndim == 2 else self.corners + self.picture[:, None] * values.shape[1]
        rows = values.flatten(0, -2)
        return torch.nn.functional.embedding_bag(corners, rows, per_sample_weights=self.weights, mode="sum")

    def to_image(self, values: Tensor, background: float = 0) -> Tensor:
        """[fragments, channels] to [count, channels, height, width]."""
        height, width = self.shape
        image = values.new_full((self.count, values.shape[1], height * width), background)
        image[self.picture, :, self.pixel] = values
        return image.unflatten(2, self.shape)


def rasterise(points: Tensor, depth: Tensor, coverage: Tensor, triangles: Tensor, shape: tuple[int, int]) -> Fragments:
    """Find the nearest triangle at the centre of every pixel. Both sides of a triangle are drawn.

    points     [count, vertices, (x, y)]  in pixels from the top left corner
    depth      [count, vertices]          larger is nearer; must exceed `FARTHEST_DEPTH`
    coverage   [count, vertices]          the mesh is cut away wherever this interpolates to zero or less
    triangles  [triangles, 3]             vertex indices
    """
    count, vertex_count = depth.shape
    height, width = shape
    picture, triangle = (coverage > 0)[:, triangles].any(-1).nonzero().unbind(1)
    corners = triangles[triangle] + picture[:, None] * vertex_count
    outlines = points.flatten(0, 1)[corners] - 0.5  # now pixel centres lie on whole numbers

    owner, column, row = _pixels_in_bounding_boxes(outlines, shape)
    weights = _barycentric(outlines.index_select(0, owner), column, row)
    inside = (weights.amin(1) >= -EDGE_TOLERANCE).nonzero()[:, 0]  # a triangle with no area gives NaN, and fails
    owner, column, row, weights = owner[inside], column[inside], row[inside], weights[inside]

    vertices = corners.index_select(0, owner)
    candidate_depth, candidate_coverage = ((values.take(vertices) * weights).sum(1) for values in (depth, coverage))
    rank = ((candidate_depth - FARTHEST_DEPTH) * DEPTH_STEPS_PER_UNIT).long() << INDEX_BITS
    rank = (rank | torch.arange(len(rank), device=rank.device)) * (candidate_coverage > 0)
    z_buffer = rank.new_zeros(count * height * width)
    z_buffer.scatter_reduce_(0, (picture[owner] * height + row) * width + column, rank, "amax")

    z_buffer = z_buffer.view(count, -1)
    picture, pixel = z_buffer.nonzero().unbind(1)
    nearest = z_buffer[picture, pixel] & ((1 << INDEX_BITS) - 1)
    return Fragments(count, shape, picture, pixel, triangles[triangle[owner[nearest]]], weights[nearest])


def _pixels_in_bounding_boxes(outlines: Tensor, shape: tuple[int, int]) -> tuple[Tensor, Tensor, Tensor]:
    """Every pixel that `outlines` [triangles, 3, 2] might cover: its triangle, column and row, [candidates] each."""
    height, width = shape
    first = outlines.amin(1).ceil().clamp_min(0).long()
    last = torch.minimum(outlines.amax(1).floor().long(), first.new_tensor([width - 1, height - 1]))
    box_width, box_height = (last - first + 1).clamp_min(0).unbind(1)
    area = box_width * box_height
    owner = torch.repeat_interleave(area)
    place_in_box = torch.arange(len(owner), device=owner.device) - (area.cumsum(0) - area)[owner]
    stride = box_width[owner]
    return owner, first[owner, 0] + place_in_box % stride, first[owner, 1] + place_in_box // stride


def _barycentric(outlines: Tensor, column: Tensor, row: Tensor) -> Tensor:
    """Each corner's weight, [candidates, 3]: the share of the triangle's area that lies opposite it."""
    x0, x1, x2 = (x - column for x in outlines[..., 0].unbind(1))
    y0, y1, y2 = (y - row for y in outlines[..., 1].unbind(1))
    areas = [x1 * y2 - y1 * x2, x2 * y0 - y2 * x0, x0 * y1 - y0 * x1]
    return torch.stack(areas, 1) / (areas[0] + areas[1] + areas[2])[:, None]
