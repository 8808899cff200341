"""The DRDM studio as a Hugging Face Space, on a CPU or on ZeroGPU."""

from pathlib import Path

try:
    import spaces  # before torch, which it patches on ZeroGPU; elsewhere it does nothing
except ImportError:
    spaces = None

from drdm_pipeline.studio.server import main

HERE = Path(__file__).parent
GPU_SECONDS = 30  # the most that one call may take; an animation is the longest
# What the page's Python and command lines load. Empty stands for DRDM's bundled weights.
SHOWN_MODEL = "{{ shown_model }}"

if __name__ == "__main__":
    on_gpu = spaces.GPU(duration=GPU_SECONDS) if spaces else None
    raise SystemExit(main(HERE / "examples", own_copy=HERE / "model", copy_of=SHOWN_MODEL or None, on_gpu=on_gpu))
