"""One picture to be drawn: an outfit in a pose, seen through a window on the result."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..models.bsdb import BSDB
from ..models.cpu_kernels import fast_products
from ..people.framing import Box, Size, Window
from ..people.parts import NUM_PARTS
from ..people.pose import Pose
from ..people.resampling import whole
from ..people.rig import Rig
from ..people.zones import BodyZones
from .arms import arms_to_lift, without_arms
from .cutting import NOBODY
from .dressing import OUTLINE_SMOOTHING, as_edit, dressed
from .inputs import Conditioning, condition
from .layout import with_whole_limbs
from .motion import Cutouts, Moved, as_motion
from .outfit import Outfit
from .overlays import Overlay
from .puppetry import with_puppet
from .retouching import Retouching, retouched
from .source import Source
from .traces import Trace, traced, with_spares, with_stand_in
from .views import keypoints_tensor
from .warp import Motion

LAYOUT_BLUR = (0.2, 0.6, 0.2)  # the UNet is trained on layouts with soft borders


class Plan(NamedTuple):
    """What is known of a picture before it is drawn. Maps are [height, width], in the shot's window."""

    layout: np.ndarray  # of `Part` values
    redrawn: np.ndarray  # false where the photo's own pixels stay
    traces: list[Trace]  # their shares add up to 1 on the body
    cutouts: Cutouts | None  # of the wearer, where nothing replaces them
    retouching: Retouching | None


class Shot(NamedTuple):
    outfit: Outfit
    window: Window
    conditioning: Conditioning
    parts: list[Tensor]  # the BSDB's features
    pose: Pose | None  # in the result, unless the person stays as they are
    plan: Plan | None = None  # it takes an aligner
    room: Box | None = None  # round all of their body in a new pose; it holds still through a sequence


def _moved(source: Source, keypoints: Tensor, rig: Rig, bsdb: BSDB) -> Moved:
    with fast_products(source.device):
        alignment = bsdb.align(source.view.masks, source.view.keypoints, keypoints)
    chances = alignment.layout_logits[0].softmax(0).permute(1, 2, 0).contiguous().cpu().numpy()
    layout = cv2.GaussianBlur(chances, (0, 0), OUTLINE_SMOOTHING).argmax(2).astype(np.uint8)
    motion = F.interpolate(alignment.motion[0], layout.shape, mode="bilinear")
    motion[:, 2].sigmoid_()
    motion = torch.cat([torch.zeros_like(motion[:1]), motion])  # the backdrop has none
    layout = with_whole_limbs(layout, rig.zones)
    if source.figure.lacks:
        layout = without_arms(layout, rig, source.figure.lacks)
    return with_puppet(layout, motion.cpu().numpy(), source.figure, rig)


def _soft(layout: np.ndarray, device: torch.device) -> Tensor:
    masks, blur = np.eye(NUM_PARTS, dtype=np.float32)[layout], np.array(LAYOUT_BLUR, np.float32)
    soft = cv2.sepFilter2D(masks, -1, blur, blur, borderType=cv2.BORDER_REPLICATE)
    return torch.tensor(soft, device=device).permute(2, 0, 1)[None]


def _following(moved: Moved, source: Source, overlays: list[Overlay]) -> Moved:
    """So that what is drawn under an overlay of `source` matches it."""
    own = [each for each in overlays if each.source.person is source.person]
    motion = moved.motion.copy() if own else moved.motion
    for each in own:
        np.copyto(motion[each.part], as_motion(each.points, source.window.size), where=each.room)
    return moved._replace(motion=motion)


def _conditioning(plan: Plan, keypoints: Tensor, backdrop: Tensor) -> Conditioning:
    device, views = keypoints.device, [trace.source.view for trace in plan.traces]
    motions = [Motion(*torch.tensor(trace.motion, device=device)[None].split([2, 1], 1)) for trace in plan.traces]
    shares = torch.tensor(np.stack([trace.share for trace in plan.traces]), device=device)
    return condition(views, keypoints, motions, _soft(plan.layout, device), shares=shares, backdrop=backdrop)


def _cutouts(cutouts: Cutouts, kept: np.ndarray, own: Trace, *, has_spares: bool) -> Cutouts:
    """The wearer's, where they are `kept`, with the stand-ins for what a lifted arm hid."""
    if own.source.patch:
        cutouts = cutouts._replace(patched=cutouts.patched | own.patched)
        kept = kept & ~(has_spares & own.patched & (own.share < 0.5))  # another photo shows that
    return cutouts._replace(pieces=np.where(kept, cutouts.pieces, NOBODY))


def set_up(
    outfit: Outfit,
    window: Window,
    pose: Pose,
    size: Size,
    backdrop: Tensor,
    bsdb: BSDB,
    *,
    keeps_pose: bool,
    retouch: bool,
) -> Shot:
    """Lay out `outfit` in `pose`, in the pixels of a result of `size`. `backdrop` is the scene through `window`."""
    wearer, parts = outfit.sources[0], outfit.encoded(bsdb)
    keypoints, new_pose = keypoints_tensor(pose, window, wearer.device), None if keeps_pose else pose
    if not bsdb.config.use_aligner:
        return Shot(outfit, window, condition([wearer.view], keypoints), parts, new_pose)

    zones = BodyZones(window.view(pose), window.size)
    rig = Rig(zones, whole(size).seen_from(window).box)
    whole_outfit, arms = outfit, arms_to_lift(outfit, rig, keeps_pose=keeps_pose) if retouch else ()
    outfit = outfit.without(arms) if arms else outfit
    body = outfit.sources[0]
    own = Moved.in_place(body.parsing) if keeps_pose else _moved(body, keypoints, rig, bsdb)
    moved = [own, *(own if each.is_dyed_copy else _moved(each, keypoints, rig, bsdb) for each in outfit.sources[1:])]
    worn = dressed(outfit, moved, rig, keeps_pose=keeps_pose, with_overlays=retouch)
    layout, redrawn, cutouts, retouching = worn.layout, np.ones(own.layout.shape, bool), own.cutouts, None
    if retouch and (outfit.cuts or not keeps_pose):
        layout, retouching = retouched(worn, own, whole_outfit, rig, arms, keeps_pose=keeps_pose)
    if keeps_pose:
        layout, redrawn = as_edit(wearer, layout, outfit.changed_parts)

    traces = [
        traced(source, _following(each, source, worn.overlays), layout, redrawn, shares)
        for source, each, shares in zip(outfit.sources, moved, outfit.shares, strict=True)
    ]
    if outfit.spares:
        spares = [
            traced(spare, _moved(spare, keypoints, rig, bsdb), layout, redrawn, outfit.shares[0])
            for spare in outfit.spares
        ]
        traces[0], *spares = with_spares(traces[0], spares, layout)
        traces += spares
    traces = [each for trace in traces for each in with_stand_in(trace, layout, rig)]
    if cutouts is not None:
        kept = (layout == own.layout) & (outfit.shares[0] == 1)[layout]
        cutouts = _cutouts(cutouts, kept, traces[0], has_spares=bool(outfit.spares))
    plan = Plan(layout, redrawn, traces, cutouts, retouching)
    return Shot(outfit, window, _conditioning(plan, keypoints, backdrop), parts, new_pose, plan)
