"""One picture to be drawn: an outfit in a pose, seen through a window on the result."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.bsdb import BSDB
from ..models.grids import identity_flow, resample
from ..people.framing import Window
from ..people.parts import Part
from ..people.pose import Pose
from ..people.zones import BodyZones
from .cover import closed, covered_after_moving
from .head import head_flow, head_motion, with_head
from .inputs import Conditioning, condition
from .layout import with_part
from .outfit import Outfit, Source
from .views import keypoints_tensor, masks_tensor
from .warp import Motion

LAYOUT_BLUR = (0.2, 0.6, 0.2)  # the UNet is trained on layouts with soft borders


class Moved(NamedTuple):
    """One source in the target's pose."""

    layout: np.ndarray  # [height, width] of `Part` values
    motion: Tensor  # [parts, (x, y, visible), height, width]: where to read each part


@dataclass(eq=False)
class Shot:
    outfit: Outfit
    window: Window
    keeps_pose: bool
    conditioning: Conditioning
    # Without an aligner, nothing is known of the picture before it is drawn.
    layout: np.ndarray | None = None
    motions: tuple[Motion, ...] = ()


def _unmoved(source: Source) -> Moved:
    flow = identity_flow(*source.parsing.shape, source.device)
    return Moved(source.parsing, torch.cat([flow, torch.ones_like(flow[:1])]).expand(len(Part), -1, -1, -1))


def _moved(source: Source, keypoints: Tensor, zones: BodyZones, bsdb: BSDB) -> Moved:
    alignment = bsdb.align(source.view.masks, source.view.keypoints, keypoints)
    layout = alignment.layout_logits[0].cpu().numpy().argmax(0).astype(np.uint8)
    motion = F.interpolate(alignment.motion[0], layout.shape, mode="bilinear")
    motion[:, 2].sigmoid_()
    motion = torch.cat([torch.zeros_like(motion[:1]), motion])

    rigid = head_motion(source.zones, zones)
    if rigid is not None:
        flow = head_flow(rigid, zones.size, source.device)
        carried = resample(source.view.masks, flow)[0].cpu().numpy().argmax(0).astype(np.uint8)
        layout = with_head(layout, carried, zones)
        motion[[Part.HAIR, Part.FACE]] = torch.cat([flow, torch.ones_like(flow[:, :1])], 1)
    return Moved(layout, motion)


def _soft(layout: np.ndarray, device: torch.device) -> Tensor:
    masks = F.pad(masks_tensor(layout, device), (1, 1, 1, 1), mode="replicate")
    blur = masks.new_tensor(LAYOUT_BLUR)
    return F.conv2d(masks.transpose(0, 1), torch.outer(blur, blur)[None, None]).transpose(0, 1)


def plan(outfit: Outfit, window: Window, pose: Pose, backdrop: Tensor, bsdb: BSDB, *, keeps_pose: bool) -> Shot:
    """Lay out `outfit` in `pose`, which is in the result's pixels. `backdrop` is the empty scene through `window`."""
    wearer, views = outfit.sources[0], [source.view for source in outfit.sources]
    keypoints = keypoints_tensor(pose, window, wearer.device)
    if not bsdb.config.use_aligner:
        return Shot(outfit, window, keeps_pose, condition(views, keypoints))

    zones = BodyZones(window.view(pose), window.size)
    own = _unmoved(wearer) if keeps_pose else _moved(wearer, keypoints, zones, bsdb)
    moved = [own] + [
        own if source.is_dyed_copy else _moved(source, keypoints, zones, bsdb) for source in outfit.sources[1:]
    ]
    layout = own.layout
    if not keeps_pose:
        layout = closed(layout, covered_after_moving(wearer.parsing, wearer.zones, zones), zones)
    for part, donor in outfit.cuts.items():
        layout = with_part(layout, moved[donor].layout, part, zones)

    index = torch.tensor(layout, device=wearer.device).long().expand(1, 3, -1, -1)
    motions = tuple(Motion(*each.motion.gather(0, index).split([2, 1], 1)) for each in moved)
    shares = torch.tensor(outfit.shares, device=wearer.device)
    conditioning = condition(views, keypoints, motions, _soft(layout, wearer.device), shares=shares, backdrop=backdrop)
    return Shot(outfit, window, keeps_pose, conditioning, layout, motions)
