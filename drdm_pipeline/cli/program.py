"""The command as a process of its own, which may start and end more quickly than a caller of `main` could."""

import os
import sys
from typing import NoReturn

from . import parse, run

ONE_OFF_COMMANDS = ("generate", "animate", "annotate")
# diffusers and transformers spend a second importing these wherever they are installed.
OPTIONAL_PACKAGES = ("peft", "scipy", "torchvision")


def launch() -> NoReturn:
    args = parse()
    if args.command not in ONE_OFF_COMMANDS:
        sys.exit(run(args))
    if not (args.model or args.lora) and args.detector == "annotator":  # the bundled pipeline needs none of them
        for package in OPTIONAL_PACKAGES:
            sys.modules.setdefault(package, None)  # type: ignore[arg-type]
    status = run(args)
    # Every file is closed by now, and taking torch apart would only keep the user waiting.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
