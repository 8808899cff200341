"""Starting and stopping the studio, private unless asked otherwise."""

import argparse
import os
import signal
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..cli.common import add_model_arguments, load_pipeline, report
from ..errors import InputError
from .main_thread import MainThread

if TYPE_CHECKING:
    from .engine import Decorator

KEEP_SECONDS = 1800
EXAMPLE_FILES = ("me.jpg", "dancer.jpg", "friend.jpg")


def _between(lowest: int, highest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"expected a whole number from {lowest} to {highest}, not {text!r}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Open the DRDM studio.")
    parser.add_argument("--port", type=_between(1, 65535), help="default: 7860, or the next free one")
    parser.add_argument("--host", help="default: 127.0.0.1, which only this machine can reach")
    parser.add_argument(
        "--keep-seconds",
        type=_between(1, 10**7),
        default=KEEP_SECONDS,
        metavar="N",
        help=f"delete uploads after this long (default: {KEEP_SECONDS})",
    )
    add_model_arguments(parser)
    return parser


def _serve(args: argparse.Namespace, shown_model: str | None, examples: Path, on_gpu: "Decorator | None") -> None:
    import gradio as gr

    from .desk import Desk
    from .engine import Engine
    from .page import build_page, static_text, sweep_interval
    from .snippets import ModelOptions
    from .uploads import MAX_UPLOAD_MEGABYTES, Uploads

    pipe = load_pipeline(args)
    pipe.set_progress_bar_config(disable=True)
    unusual = {
        name: vars(args)[name] for name in ("dtype", "detector") if vars(args)[name] != _parser().get_default(name)
    }
    uploads = Uploads(Path(os.environ["GRADIO_TEMP_DIR"]))
    main_thread = MainThread()
    engine = Engine(pipe, lambda work: main_thread.doing(on_gpu(work) if on_gpu else work))
    desk = Desk(engine, uploads, ModelOptions(shown_model, args.lora, **unusual))
    page = build_page(desk, [examples / name for name in EXAMPLE_FILES], args.keep_seconds)
    _, address, _ = page.launch(
        server_name=args.host,
        server_port=args.port,
        share=False,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        max_file_size=MAX_UPLOAD_MEGABYTES * 2**20,
        footer_links=["api"],
        # Named fonts would be fetched from outside.
        theme=gr.themes.Base(primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        head=f"<style>{static_text('studio.css')}</style>",
        prevent_thread_lock=True,
        quiet=True,
    )
    try:
        print(f"The studio is open at {address} (Ctrl+C stops it)", flush=True)
        while True:
            main_thread.work_for(sweep_interval(args.keep_seconds))
            uploads.forget_older_than(args.keep_seconds)
    finally:
        main_thread.close()
        page.close(verbose=False)


def main(
    examples: Path,
    argv: Sequence[str] | None = None,
    *,
    own_copy: Path | None = None,
    copy_of: str | None = None,
    on_gpu: "Decorator | None" = None,
) -> int:
    """Serve until interrupted.

    Args:
        examples: the folder of the one-click examples.
        own_copy, copy_of: a Space's own copy of its pipeline, and what visitors should load to get the same
            pictures (None for the bundled weights).
        on_gpu: ZeroGPU's decorator.
    """
    args = _parser().parse_args(argv)
    shown_model = args.model or copy_of
    args.model = args.model or own_copy
    # Being told to stop must clear the uploads away, as Ctrl+C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Gradio's usual folder is readable by every user of the machine, and outlives the server.
        with TemporaryDirectory(prefix="drdm-studio-") as folder:
            os.environ["GRADIO_TEMP_DIR"] = str(Path(folder).resolve())
            # Otherwise the Hub's client calls home even to load a model that is cached.
            os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1")
            _serve(args, shown_model, examples, on_gpu)
    except (InputError, OSError) as error:
        report(error)
        return 1
    except KeyboardInterrupt:
        pass
    return 0
