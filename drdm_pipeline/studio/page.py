"""The Gradio page: one HTML component, the line that it talks to the server on, and the API."""

import json
from pathlib import Path
from typing import Any

import gradio as gr

from ..people.joints import HEAD, LIMBS, Joint
from ..people.named_poses import POSE_NAMES
from ..people.parts import PART_COLOURS, Part
from ..people.pose import Pose
from .api import add_endpoints
from .data_urls import file_url
from .desk import Desk
from .recipe import MAX_GUIDANCE, MAX_SEED, MAX_STEPS, MAX_STROKES, SLOT_LABELS
from .uploads import MAX_UPLOAD_MEGABYTES

STATIC = Path(__file__).with_name("static")
# Gradio takes one script, so these are joined in order and share a scope.
SCRIPTS = (
    "dom", "line", "state", "skeleton", "pose", "brush", "wardrobe", "result", "extras", "settings", "resume", "photo"
)  # fmt: skip
MAX_WAITING = 32
SWEEPS_PER_LIFETIME = 10
ONE_AT_A_TIME: dict[str, Any] = {"concurrency_id": "pipeline", "concurrency_limit": 1}


def static_text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _facts(desk: Desk, examples: list[Path], keep_seconds: int) -> dict[str, Any]:
    """What the scripts need to know, so that none of it is written twice."""
    config, labels = desk.engine.config, {Part.named(slot): label for slot, label in SLOT_LABELS.items()}
    return {
        "joints": [joint.name.lower().replace("_", " ") for joint in Joint],
        "head": HEAD,
        "limbs": LIMBS,
        "parts": [{"label": labels.get(part, part.name.lower()), "colour": PART_COLOURS[part]} for part in Part],
        "slots": SLOT_LABELS,
        "presets": {name: Pose.named(name).points.round().tolist() for name in POSE_NAMES},
        "examples": {file.name: file_url(file) for file in examples} if all(map(Path.is_file, examples)) else None,
        "settings": {
            "steps": {"min": 1, "max": MAX_STEPS, "value": config.default_steps},
            "seed": {"min": 0, "max": MAX_SEED, "value": 0},
            "guidance": {"min": 0, "max": MAX_GUIDANCE, "value": config.default_guidance_scale},
            "pose_guidance": {"min": 0, "max": MAX_GUIDANCE, "value": config.default_pose_guidance_scale},
        },
        "maxMegabytes": MAX_UPLOAD_MEGABYTES,
        "maxStrokes": MAX_STROKES,
        "keepMinutes": max(1, round(keep_seconds / 60)),
    }


def sweep_interval(keep_seconds: int) -> int:
    return max(1, keep_seconds // SWEEPS_PER_LIFETIME)


def build_page(desk: Desk, examples: list[Path], keep_seconds: int) -> gr.Blocks:
    def answer(asked: gr.EventData, request: gr.Request) -> dict[str, Any]:
        return {"number": asked.number, **desk.answer(request.session_hash or "", asked.message)}

    def leave(request: gr.Request) -> None:
        desk.uploads.forget_visitor(request.session_hash or "")

    facts = f"const facts = {json.dumps(_facts(desk, examples, keep_seconds))};"
    script = "\n".join([facts, *(static_text(f"{name}.js") for name in SCRIPTS)])
    deletion = sweep_interval(keep_seconds), keep_seconds
    with gr.Blocks(title="DRDM studio", analytics_enabled=False, delete_cache=deletion, fill_width=True) as page:
        studio = gr.HTML(html_template=static_text("page.html"), js_on_load=script, apply_default_css=False)
        # Replies go to a component of their own: a new value makes Gradio draw a component's template afresh.
        replies = gr.HTML(html_template="", js_on_load=static_text("replies.js"), elem_id="studio-replies")
        # An ordinary event, so that it waits in Gradio's queue and ZeroGPU knows whose quota it is on.
        asking = studio.ask(
            answer,
            None,
            replies,
            trigger_mode="multiple",
            show_progress="hidden",
            api_visibility="private",
            **ONE_AT_A_TIME,
        )
        asking.failure(None, js="() => document.dispatchEvent(new Event('studio-failure'))")
        page.unload(leave)
        add_endpoints(desk.engine, desk.uploads, **ONE_AT_A_TIME)
    return page.queue(max_size=MAX_WAITING, api_open=False)
