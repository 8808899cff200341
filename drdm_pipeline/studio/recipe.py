"""What a visitor has set. The browser keeps it and sends it whole with each request, so the server keeps nothing."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ..formats.previews import Stroke
from ..people.joints import NUM_JOINTS
from ..people.parts import Part
from ..people.pose import Pose

SlotName = Literal["hair", "upper", "lower", "shoes"]
SLOT_LABELS: dict[SlotName, str] = {"hair": "hair", "upper": "top", "lower": "bottom", "shoes": "shoes"}
MAX_STEPS = 50
MAX_GUIDANCE = 10
MAX_SEED = 2**31 - 1
MAX_STROKES = 500

Fraction = Annotated[float, Field(ge=0, le=1)]
Pixel = Annotated[float, Field(ge=-1e6, le=1e6)]
Side = Annotated[int, Field(gt=0, le=1_000_000)]
Guidance = Annotated[float, Field(ge=0, le=MAX_GUIDANCE)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Upload(Message):
    location: str  # on the server; Gradio would take a key named "path" for a file of its own
    name: str = Field(max_length=255)  # on the visitor's machine


class Joints(Message):
    keypoints: list[tuple[Pixel, Pixel, float]] = Field(min_length=NUM_JOINTS, max_length=NUM_JOINTS)
    canvas: tuple[Side, Side]

    @property
    def pose(self) -> Pose:
        return Pose(np.array(self.keypoints), self.canvas)


class BrushStroke(Message):
    part: Part
    width: float = Field(gt=0, le=0.25)
    points: list[tuple[Fraction, Fraction]] = Field(min_length=1, max_length=2000)

    @property
    def stroke(self) -> Stroke:
        return Stroke(self.part, self.width, self.points)


class FileChoice(Message):
    kind: Literal["part", "swatch"]  # named as the command line's options are
    file: Upload
    amount: Fraction = 1


class ColourChoice(Message):
    kind: Literal["colour"]
    colour: str = Field(pattern=r"^#[0-9a-fA-F]{6}$")
    amount: Fraction = 1


Choice = Annotated[FileChoice | ColourChoice, Field(discriminator="kind")]


class Recipe(Message):
    """A `pose` of None keeps the person's own; settings of None are the model's."""

    photo: Upload
    pose: Joints | None = None
    strokes: list[BrushStroke] = Field(default=[], max_length=MAX_STROKES)
    wardrobe: dict[SlotName, Choice] = {}
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    steps: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    guidance: Guidance | None = None
    pose_guidance: Guidance | None = None

    @property
    def worn(self) -> dict[SlotName, Choice]:
        """The choices that change the picture, in the parts' order."""
        return {slot: choice for slot in SLOT_LABELS if (choice := self.wardrobe.get(slot)) and choice.amount > 0}

    @property
    def settings(self) -> dict[str, float]:
        """Those that were set, under the pipeline's names."""
        named = {
            "num_inference_steps": self.steps,
            "guidance_scale": self.guidance,
            "pose_guidance_scale": self.pose_guidance,
        }
        return {name: value for name, value in named.items() if value is not None}
