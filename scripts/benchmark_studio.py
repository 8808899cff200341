"""Time the studio in a real browser, and watch its memory: python scripts/benchmark_studio.py

Needs the dev extra, and chromium on PATH. Run it on an idle machine.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from gradio_client import Client, handle_file

from drdm_pipeline import DRDMPipeline

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "studio"))
from driver import ROOT, Studio, Visitor, chromium, running_studio

WARM_UP = 3
# Resolves to the seconds from the pointer's release until the preview, and then the picture, has loaded.
STOPWATCH = """() => { window.timings = new Promise((resolve) => {
    const result = document.querySelector("#result"), times = [];
    document.addEventListener("pointerup", ({ timeStamp }) => {
        result.onload = () => times.push((performance.now() - timeStamp) / 1000) === 2 && resolve(times);
    }, { once: true, capture: true });
}) }"""


def seconds(work: Callable[..., object], *args: object, **options: object) -> float:
    start = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - start


def wrist_place(turn: int) -> tuple[float, float]:
    return 0.2 + 0.01 * (turn % 7), 0.3 + 0.1 * (turn % 2)


def print_overhead(what: str, served: list[float], direct: list[float]) -> None:
    extra = median(slow / fast - 1 for slow, fast in zip(served, direct, strict=True))
    print(f"{what}: {median(served):.3f} s, against {median(direct):.3f} s for the pipeline alone: {extra:+.0%}")


def time_page(visitor: Visitor, pipe: DRDMPipeline, photo: Path, rounds: int) -> None:
    """The page and the bare pipeline take turns on the same poses, so that both meet the same machine."""
    person = pipe.annotate(photo)
    previews, pictures, direct = [], [], []
    for turn in range(WARM_UP + rounds):
        visitor.page.evaluate(STOPWATCH)
        visitor.drag("right wrist", wrist_place(turn))
        preview, picture = visitor.page.evaluate("window.timings")
        visitor.settle()
        pose = person.pose
        for joint in ("elbow", "wrist"):
            x, y = visitor.place_of(f"right {joint}")
            pose = pose.with_joint(f"right_{joint}", (x * person.image.width, y * person.image.height))
        previews.append(preview)
        pictures.append(picture - preview)
        direct.append(seconds(pipe, person, pose))
    previews = previews[WARM_UP:]
    print(f"Joint release to preview: median {median(previews):.3f} s, slowest {max(previews):.3f} s of {rounds}")
    print_overhead("The full picture, from request to screen", pictures[WARM_UP:], direct[WARM_UP:])


def time_api(studio: Studio, pipe: DRDMPipeline, photo: Path, rounds: int) -> None:
    pose, served, direct = ROOT / "examples" / "dancer.jpg", [], []
    with TemporaryDirectory() as downloads:
        client = Client(studio.address, verbose=False, download_files=downloads, analytics_enabled=False)
        for _ in range(WARM_UP + rounds):
            served.append(seconds(client.predict, handle_file(photo), handle_file(pose), api_name="/generate"))
            direct.append(seconds(pipe, photo, pose))
        client.close()
    print_overhead("/generate, from upload to download", served[WARM_UP:], direct[WARM_UP:])


def watch_memory(studio: Studio, visitor: Visitor, requests: int) -> None:
    """Each drag makes two requests: a preview and a picture."""
    server, megabytes = psutil.Process(studio.process.pid), []
    for turn in range(requests // 2):
        visitor.drag("right wrist", wrist_place(turn))
        visitor.settle()
        megabytes.append(server.memory_info().rss / 1e6)
    quarters = [median(megabytes[len(megabytes) * i // 4 : len(megabytes) * (i + 1) // 4]) for i in range(4)]
    print(f"Server memory in each quarter of {requests} requests: {', '.join(f'{mb:.0f}' for mb in quarters)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path, default=ROOT / "examples" / "me.jpg")
    parser.add_argument("--rounds", type=int, default=12, help="timed calls of each kind")
    parser.add_argument("--requests", type=int, default=200, help="to watch memory over; under 8 skips this")
    args = parser.parse_args()
    pipe = DRDMPipeline.from_pretrained()
    pipe.set_progress_bar_config(disable=True)
    with running_studio("--device", "cpu") as studio, chromium() as browser:
        print(f"{psutil.cpu_count()} cores, load {psutil.getloadavg()[0]:.1f}, Chromium {browser.version}")
        visitor = Visitor(browser, studio.address)
        visitor.open(args.photo)
        time_page(visitor, pipe, args.photo, args.rounds)
        time_api(studio, pipe, args.photo, args.rounds)
        if args.requests >= 8:
            watch_memory(studio, visitor, args.requests)


if __name__ == "__main__":
    main()
