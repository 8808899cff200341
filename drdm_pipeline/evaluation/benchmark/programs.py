"""The interfaces that are programs of their own: the command, and the page's server."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import psutil

from ...errors import InputError
from .meters import Timing, median_seconds, peak_memory
from .photos import Photos

SERVE = "import sys, pathlib, drdm_pipeline.studio.server as s; s.main(pathlib.Path(sys.argv[1]), sys.argv[2:])"


def _cold(name: str, arguments: Sequence[str | Path], rounds: int) -> Timing:
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return Timing(name, median_seconds(run, rounds))


def start_timings(rounds: int) -> Iterator[Timing]:
    yield _cold("import torch, diffusers, transformers", ["-c", "import torch, diffusers, transformers"], rounds)
    yield _cold("drdm --help", ["-m", "drdm_pipeline", "--help"], rounds)


def command_timings(photos: Photos, label: str, options: Sequence[str], rounds: int) -> Iterator[Timing]:
    """Each from a cold start to a written file."""
    output = photos.me.with_name("out")
    for name, arguments in {
        "annotate": ["annotate", photos.me, "-o", output],
        "pose": ["generate", photos.me, "--pose", photos.dancer, "-o", output / "pose.png"],
        "swap": ["generate", photos.me, "--part", f"upper={photos.friend}", "-o", output / "swap.png"],
    }.items():
        yield _cold(f"command {name} {label}", ["-m", "drdm_pipeline", *map(str, arguments), *options], rounds)


def page_timings(sets: dict[str, Photos], options: Sequence[str], rounds: int) -> Iterator[Timing]:
    """Warm requests to the studio's endpoints, from upload to download."""
    from gradio_client import Client, handle_file

    folder = next(iter(sets.values())).me.parent
    with subprocess.Popen([sys.executable, "-c", SERVE, folder, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                (found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line))), None
            )
            if address is None:
                raise InputError("the studio did not start")
            client = Client(address, verbose=False, download_files=folder / "downloads", analytics_enabled=False)
            for label, photos in sets.items():
                for name, other, endpoint in (("pose", photos.dancer, "/generate"), ("swap", photos.friend, "/swap")):
                    request = partial(client.predict, handle_file(photos.me), handle_file(other), api_name=endpoint)
                    with peak_memory(psutil.Process(server.pid)) as peak:
                        request()
                    yield Timing(f"page {name} {label}", median_seconds(request, rounds), peak[0])
            client.close()
        finally:
            server.terminate()
