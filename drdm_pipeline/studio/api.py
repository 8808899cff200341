"""`/generate` and `/swap`, for gradio_client."""

from typing import Any

import gradio as gr
from PIL import Image

from ..errors import InputError
from .engine import Engine
from .recipe import MAX_SEED, SLOT_LABELS
from .uploads import Uploads


def _uploaded_file(label: str) -> gr.File:
    """A file input that takes uploads only. Given an address, Gradio's own would go and fetch it."""
    file = gr.File(label=label)
    to_cache = file.async_move_resource_to_block_cache

    async def refuse_addresses(url_or_file_path: Any) -> str | None:
        if str(url_or_file_path).lower().startswith(("http://", "https://")):
            raise gr.Error(f"{label}: addresses are not fetched: upload the file", print_exception=False)
        return await to_cache(url_or_file_path)

    file.async_move_resource_to_block_cache = refuse_addresses  # type: ignore[method-assign]
    return file


def add_endpoints(engine: Engine, uploads: Uploads, **queueing: Any) -> None:
    """Call this inside the Blocks."""

    def draw(files: dict[str, str | None], seed: int | None, **options: Any) -> Image.Image:
        try:
            if missing := [name for name, file in files.items() if not file]:
                raise InputError(f"{' and '.join(missing)}: give a file")
            return engine.draw(files["photo"], seed=seed or 0, **options)
        except InputError as error:
            raise gr.Error(uploads.without_paths(str(error)), print_exception=False) from None

    def generate(photo: str, pose: str, seed: int = 0) -> Image.Image:
        """The person in `photo`, in the pose of a photo, a skeleton picture or a pose file."""
        return draw({"photo": photo, "pose": pose}, seed, pose=pose)

    def swap(photo: str, donor: str, part: str = "upper", seed: int = 0) -> Image.Image:
        """The person in `photo`, with one part taken from `donor`: a photo of a person or a product."""
        return draw({"photo": photo, "donor": donor}, seed, parts={part: donor})

    with gr.Column(visible=False):
        photo, pose, donor = map(_uploaded_file, ("photo", "pose", "donor"))
        part = gr.Radio(list(SLOT_LABELS), value="upper", label="part")
        seed = gr.Number(0, precision=0, minimum=0, maximum=MAX_SEED, label="seed")
        picture = gr.Image(format="png", label="picture")
        gr.Button().click(generate, [photo, pose, seed], picture, api_name="generate", **queueing)
        gr.Button().click(swap, [photo, donor, part, seed], picture, api_name="swap", **queueing)
