"""DRDMPipeline: annotate, condition, denoise, compose."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, Self

import numpy as np
import torch
from diffusers import ModelMixin, SchedulerMixin
from PIL import Image
from torch import Tensor
from transformers import Dinov2Config, Dinov2Model

from .conditioning.donors import Swatch
from .conditioning.inputs import Conditioning
from .conditioning.reader import Detector, PersonInput, PoseInput, Reader, identity, with_own_parsing
from .conditioning.sequences import FRAMES_BETWEEN, frames_through, key_poses, steady_rooms
from .conditioning.shot import Shot
from .conditioning.views import image_tensor
from .errors import InputError
from .guidance import Denoise, Scale, guided, scale_by_part
from .lora import LoraMixin
from .models.annotator import Annotator, AnnotatorOutput, TokenChoice
from .models.cpu_kernels import fast_products
from .models.int8 import int8_linears
from .models.unet import PatchUNet
from .outputs import OUTPUT_TYPES, DRDMPipelineOutput, as_output_type, as_pixels
from .people.framing import Size
from .people.parts import NUM_PARTS, Part
from .people.person import Person
from .people.placing import placed
from .people.pose import Pose
from .presets import Config, preset_named
from .regions import confined, region_of
from .sampling import Generators, denoising_step, set_steps, starting_noise
from .staging import Parts, Stage, Subject, batched
from .storage import BUNDLED, StoredPipeline, bundled_backbone

StepCallback = Callable[["DRDMPipeline", int, Tensor, dict[str, Tensor]], dict[str, Tensor] | None]


@dataclass(frozen=True)
class Sampling:
    """How one call denoises, with the pipeline's defaults filled in."""

    steps: int
    source_scale: float | Mapping[str, float]
    pose_scale: float


class DRDMPipeline(LoraMixin, StoredPipeline):
    """Puts the person in a photo in a new pose, or gives them parts of other people.

    Args:
        bsdb: the part encoders and, if it has one, the part aligner.
        pose_encoder, unet: the denoiser.
        annotator, image_encoder: find a photo's parts and keypoints.
        scheduler: any diffusers scheduler made from this one's config.
        default_steps, default_guidance_scale, default_pose_guidance_scale: what suits these weights.
        retouch: paint limbs, and heads and hair that no photo shows, from the photo and ready-made parts instead.
    """

    model_cpu_offload_seq = "image_encoder->annotator->bsdb->pose_encoder->unet"
    _callback_tensor_inputs = ("latents",)

    def __init__(
        self,
        bsdb: ModelMixin,
        pose_encoder: ModelMixin,
        unet: ModelMixin,
        annotator: ModelMixin,
        image_encoder: Dinov2Model,
        scheduler: SchedulerMixin,
        default_steps: int = 2,
        default_guidance_scale: float = 1.0,
        default_pose_guidance_scale: float = 1.0,
        retouch: bool = False,
    ) -> None:
        super().__init__()
        self.register_modules(
            bsdb=bsdb,
            pose_encoder=pose_encoder,
            unet=unet,
            annotator=annotator,
            image_encoder=image_encoder,
            scheduler=scheduler,
        )
        for network in (bsdb, pose_encoder, unet, annotator):
            # Or each convolution would rearrange its weights on every pass.
            torch.nn.Module.to(network, memory_format=torch.channels_last)
        self.register_to_config(
            default_steps=default_steps,
            default_guidance_scale=default_guidance_scale,
            default_pose_guidance_scale=default_pose_guidance_scale,
            retouch=retouch,
        )
        self.pose_detector: Detector | None = None  # gives keypoints in the annotator's place
        self.int8_backbone = True  # where the processor gains from it
        self._interrupt = False

    @classmethod
    def from_preset(cls, name: str, **overrides: Config) -> Self:
        """An untrained "paper", "small" or "tiny" pipeline. Keywords change a component's config: `bsdb={...}`."""
        preset = preset_named(name)
        components = preset.untrained(overrides)
        if preset.annotator is None or preset.image_encoder is None:
            annotator, image_encoder = Annotator.from_pretrained(BUNDLED, subfolder="annotator"), bundled_backbone()
        else:
            annotator, image_encoder = Annotator(**preset.annotator), Dinov2Model(Dinov2Config(**preset.image_encoder))
        for component in (*components.values(), annotator, image_encoder):
            if isinstance(component, torch.nn.Module):
                component.eval()
        return cls(**components, annotator=annotator, image_encoder=image_encoder, **preset.call_defaults)

    @property
    def window_size(self) -> Size:
        """The (width, height) that the networks draw."""
        height, width = self.unet.config.sample_size
        return width, height

    @property
    def interrupt(self) -> bool:
        """A callback sets `_interrupt` to stop denoising early."""
        return self._interrupt

    @property
    def num_timesteps(self) -> int:
        return len(self.scheduler.timesteps)

    @torch.no_grad()
    def annotate(
        self,
        image: PersonInput,
        *,
        parsing: str | PathLike[str] | None = None,
        labels: str | None = None,
    ) -> Person:
        """Find the largest person's parts and pose. The result is accepted wherever a photo is, and saves this work.

        Args:
            parsing: your own label map for the photo, in place of the annotator's.
            labels: its label set, such as "atr" or "lip".
        """
        person = self._reader().person(image)
        self.maybe_free_model_hooks()
        return person if parsing is None else with_own_parsing(person, parsing, labels)

    @torch.no_grad()
    def read_pose(self, pose: PoseInput, *, person: int = 0, frame: int | str = 0) -> Pose:
        """Anything that `pose=` accepts, as a `Pose` on its own canvas. A pose file may hold several to choose from."""
        found = self._reader().pose(pose, person=person, frame=frame)
        self.maybe_free_model_hooks()
        return found

    @torch.no_grad()
    def read_donor(self, image: PersonInput, part: str) -> Person | Swatch:
        """A photo of a person or a product, ready to give `part` in many calls."""
        donor = self._reader().donor(image, Part.named(part))
        self.maybe_free_model_hooks()
        return donor

    @torch.no_grad()
    def __call__(
        self,
        image: PersonInput | Sequence[PersonInput],
        pose: PoseInput | Sequence[PoseInput | None] | None = None,
        parts: Parts | Sequence[Parts] | None = None,
        *,
        views: Sequence[PersonInput] = (),
        backdrop: str = "photo",
        height: int | None = None,
        width: int | None = None,
        num_inference_steps: int | None = None,
        guidance_scale: float | Mapping[str, float] | None = None,
        pose_guidance_scale: float | None = None,
        num_images_per_prompt: int = 1,
        generator: Generators = None,
        latents: Tensor | None = None,
        output_type: str = "pil",
        return_invented: bool = False,
        return_dict: bool = True,
        callback_on_step_end: StepCallback | None = None,
        callback_on_step_end_tensor_inputs: Sequence[str] = ("latents",),
    ) -> Any:
        """Redraw the person in `image`. Lists are batches; a single value serves the whole batch.

        Args:
            image: a path, PIL image, array, tensor or `Person`.
            pose: a photo, skeleton picture, pose file, `Pose` or pose name. None keeps the person's own.
            parts: part names to donors: a photo of a person or product, a `Colour`, a `Swatch` or a `Blend`.
            views: more photos of the same person in the same outfit, such as one from behind.
            backdrop: "photo", "white" or "transparent".
            height, width: of the result; by default the photo's. Given one, the other keeps the photo's aspect.
            guidance_scale: how much the photo's appearance is amplified; one number, or numbers by part name.
            pose_guidance_scale: how much the pose is amplified.
            latents: the starting noise, [pictures, 3, height, width] at the networks' `window_size`.
            output_type: "pil", "np", "pt", or "latent" for the networks' own picture in -1..1.
            return_invented: also return masks of the pixels that were invented rather than copied.
            callback_on_step_end: called with (pipeline, step, timestep, {"latents": ...}); may return new latents.

        Returns:
            A `DRDMPipelineOutput`, or its fields as a tuple if `return_dict` is false.
        """
        if output_type not in OUTPUT_TYPES:
            raise InputError(f"unknown output_type {output_type!r}: choose from {', '.join(OUTPUT_TYPES)}")
        if not (isinstance(num_images_per_prompt, int) and num_images_per_prompt > 0):
            raise InputError(f"num_images_per_prompt must be a positive whole number, not {num_images_per_prompt}")
        if unknown := set(callback_on_step_end_tensor_inputs) - set(self._callback_tensor_inputs):
            raise InputError(f"a callback can be given only latents, not {', '.join(sorted(unknown))}")
        sampling = self._sampling(num_inference_steps, guidance_scale, pose_guidance_scale)
        requests = batched(image, pose, parts)
        if len(views) and len({identity(photo) for photo, _, _ in requests}) > 1:
            raise InputError("views belong to one photo, but there are several")
        stage = self._stage(width, height, backdrop, is_composed=output_type != "latent")
        noise = self._noise(len(requests) * num_images_per_prompt, generator, latents, stage.device)

        takes: list[tuple[Subject, Shot]] = []
        for photo, target, wardrobe in requests:
            subject = stage.subject(photo, wardrobe, views, keeps_pose=target is None)
            fitted = None if target is None else placed([stage.reader.pose(target)], subject.own_pose)[0]
            takes += [(subject, subject.shot(fitted))] * num_images_per_prompt
        if output_type in ("np", "pt") and len({subject.scene.frame.size for subject, _ in takes}) > 1:
            raise InputError(f"photos of different sizes cannot be stacked as {output_type!r}: give height and width")

        shots = [shot for _, shot in takes]
        with self.progress_bar(total=self.num_timesteps) as progress:
            drawn = self._denoise(shots, noise, sampling, generator, callback_on_step_end, progress.update)
        self.maybe_free_model_hooks()

        if output_type == "latent":
            output = DRDMPipelineOutput(images=drawn)
        else:
            pictures = [
                subject.scene.compose(shot, pixels, with_mask=return_invented)
                for (subject, shot), pixels in zip(takes, as_pixels(drawn), strict=True)
            ]
            masks = [picture.invented for picture in pictures if picture.invented]
            output = DRDMPipelineOutput(
                images=as_output_type([picture.image for picture in pictures], output_type),
                invented=as_output_type(masks, output_type) if masks else None,
            )
        return output if return_dict else output.to_tuple()

    @torch.no_grad()
    def animate(
        self,
        image: PersonInput,
        poses: PoseInput | Sequence[PoseInput],
        parts: Parts | None = None,
        *,
        views: Sequence[PersonInput] = (),
        frames: int | None = None,
        person: int = 0,
        backdrop: str = "photo",
        height: int | None = None,
        width: int | None = None,
        num_inference_steps: int | None = None,
        guidance_scale: float | Mapping[str, float] | None = None,
        pose_guidance_scale: float | None = None,
        generator: torch.Generator | None = None,
    ) -> Iterator[Image.Image]:
        """Yield the person in each of `poses`, one frame at a time; the other arguments are as in a call.

        Args:
            poses: a file with several frames, or a list of poses. One pose alone is reached from the person's own.
            frames: how many frames to spread over the poses, with limbs swinging between them.
            person: whom to follow in a pose file with several people.
        """
        sampling = self._sampling(num_inference_steps, guidance_scale, pose_guidance_scale)
        stage = self._stage(width, height, backdrop)
        subject = stage.subject(image, parts or {}, views, keeps_pose=False)
        keys = placed(key_poses(poses, stage.reader, person), subject.own_pose)
        if len(keys) == 1:
            keys, frames = [subject.own_pose, *keys], FRAMES_BETWEEN if frames is None else frames
        sequence = keys if frames is None else frames_through(keys, frames)
        # Every frame gets the same noise, from the start and from a stochastic scheduler, so that nothing flickers.
        noise = self._noise(1, generator, None, stage.device)
        seed = int(torch.randint(2**62, (), generator=generator, device=generator.device if generator else None))

        @torch.no_grad()
        def draw_frames() -> Iterator[Image.Image]:
            rooms = steady_rooms(sequence, subject.scene.frame.size)
            for pose, room in self.progress_bar(list(zip(sequence, rooms, strict=True))):
                shot = subject.shot(pose, room)
                drawn = self._denoise([shot], noise, sampling, torch.Generator().manual_seed(seed))
                yield subject.scene.compose(shot, as_pixels(drawn)[0], with_mask=False).image
            self.maybe_free_model_hooks()

        return draw_frames()

    def _run_annotator(self, device: torch.device, pixels: np.ndarray, choice: TokenChoice | None) -> AnnotatorOutput:
        image = image_tensor(pixels, device)
        with fast_products(image.device):
            with int8_linears(image.device) if self.int8_backbone else nullcontext():
                features = self.annotator.backbone_features(self.image_encoder, image, choice)
            output = self.annotator(features, image)
        return AnnotatorOutput(*(logits.cpu() for logits in output))

    def _reader(self, device: torch.device | None = None) -> Reader:
        config = self.annotator.config
        height, width = config.sample_size
        annotate = partial(self._run_annotator, device or self._execution_device)
        return Reader(annotate, (width, height), config.person_threshold, self.pose_detector)

    def _stage(self, width: int | None, height: int | None, backdrop: str, *, is_composed: bool = True) -> Stage:
        device = self._execution_device  # diffusers walks every layer to find it, so ask once
        return Stage(
            self._reader(device),
            self.bsdb,
            self.window_size,
            device,
            width=width,
            height=height,
            backdrop=backdrop,
            retouch=self.config.retouch and is_composed,  # it leaves limbs out of the networks' picture
        )

    def _noise(self, count: int, generator: Generators, latents: Tensor | None, device: torch.device) -> Tensor:
        return starting_noise((count, 3, *self.window_size[::-1]), generator, latents, device)

    def _sampling(
        self, steps: int | None, source_scale: float | Mapping[str, float] | None, pose_scale: float | None
    ) -> Sampling:
        """Checked now, before any slow work."""
        sampling = Sampling(
            self.config.default_steps if steps is None else steps,
            self.config.default_guidance_scale if source_scale is None else source_scale,
            self.config.default_pose_guidance_scale if pose_scale is None else pose_scale,
        )
        by_part = isinstance(sampling.source_scale, Mapping)
        if by_part and not self.bsdb.config.use_aligner:
            raise InputError("guidance by part needs a model with the part aligner")
        scales = (
            sampling.source_scale.values() if isinstance(sampling.source_scale, Mapping) else [sampling.source_scale]
        )
        if not all(math.isfinite(scale) for scale in (sampling.pose_scale, *scales)):
            raise InputError("guidance scales must be finite numbers")
        set_steps(self.scheduler, sampling.steps, torch.device("cpu"))
        return sampling

    def _unet_for(self, shots: Sequence[Shot], device: torch.device) -> Denoise:
        """Confined to what shows, except on a GPU, which gains more from whole batches of one shape."""
        draws_images = isinstance(self.unet, PatchUNet) and self.scheduler.config.prediction_type == "sample"
        if self.config.retouch and draws_images and device.type == "cpu":
            return confined(self.unet, [region_of(shot) for shot in shots])
        return self.unet

    def _denoise(
        self,
        shots: Sequence[Shot],
        noise: Tensor,
        sampling: Sampling,
        generator: Generators,
        callback: StepCallback | None = None,
        after_step: Callable[[], object] = lambda: None,
    ) -> Tensor:
        """Noise [pictures, 3, height, width] to the networks' pictures, in -1..1."""
        conditioning = Conditioning(*map(torch.cat, zip(*(shot.conditioning for shot in shots), strict=True)))
        parts = [torch.cat(scale) for scale in zip(*(shot.parts for shot in shots), strict=True)]
        source_scale: Scale = (
            scale_by_part(sampling.source_scale, self.config.default_guidance_scale, conditioning.layout)
            if isinstance(sampling.source_scale, Mapping)
            else sampling.source_scale
        )
        predict = guided(
            self._unet_for(shots, noise.device),
            self.pose_encoder,
            conditioning,
            parts,
            lambda: self.bsdb(noise.new_zeros(1, NUM_PARTS, 4, *noise.shape[2:])),
            pose_scale=sampling.pose_scale,
            source_scale=source_scale,
        )
        set_steps(self.scheduler, sampling.steps, noise.device)
        latents, self._interrupt = noise * self.scheduler.init_noise_sigma, False
        for step, timestep in enumerate(self.scheduler.timesteps):
            with fast_products(noise.device):
                latents = denoising_step(self.scheduler, predict, latents, timestep, generator)
            if callback:
                latents = (callback(self, step, timestep, {"latents": latents}) or {}).get("latents", latents)
            after_step()
            if self._interrupt:
                break
        return latents
