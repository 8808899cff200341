"""`drdm publish`: a pipeline, a LoRA or the studio, on the Hugging Face Hub."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from .common import require_files

HELP = "publish a pipeline, a LoRA or the studio on the Hugging Face Hub, privately unless asked"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=("pipeline", "lora", "space"))
    parser.add_argument("repo", metavar="OWNER/NAME")
    parser.add_argument(
        "source",
        nargs="?",
        type=Path,
        metavar="SOURCE",
        help="a saved pipeline's folder (default: the bundled one); for a LoRA, its folder or file",
    )
    parser.add_argument("--public", action="store_true", help="let anyone see the repo")
    parser.add_argument("--zero-gpu", action="store_true", help="run a new Space on ZeroGPU rather than a CPU")
    parser.add_argument("--dry-run", action="store_true", help="print the files and the cards, and send nothing")


def _describe(files: dict[str, Path], args: argparse.Namespace) -> None:
    sizes = {name: file.stat().st_size for name, file in files.items()}
    for name, size in sizes.items():
        print(f"{size:>13,}  {name}")
    for name, file in files.items():
        if file.name == "README.md":
            print(f"\n==> {name} <==\n{file.read_text(encoding='utf-8')}")
    visibility, megabytes = "public" if args.public else "private", sum(sizes.values()) / 1e6
    print(f"Nothing was sent. These {len(files)} files ({megabytes:.1f} MB) would go to {args.repo} ({visibility}).")


def run(args: argparse.Namespace) -> int:
    from ..publishing.sending import check_login, check_repo_id, files_in, send

    if args.zero_gpu and args.kind != "space":
        raise InputError("--zero-gpu is for a Space")
    require_files([args.source])
    check_repo_id(args.repo)
    if not args.dry_run:
        check_login()

    from ..publishing.contents import GATHER

    with TemporaryDirectory(prefix="drdm-publish-") as scratch:
        folder = Path(scratch)
        GATHER[args.kind](args.source, folder, args.repo)
        if args.dry_run:
            _describe(files_in(folder), args)
        else:
            where = send(folder, args.repo, is_space=args.kind == "space", public=args.public, zero_gpu=args.zero_gpu)
            print(f"Published {where}")
    return 0
