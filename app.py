"""The studio: `python app.py [--port N] [--model DIR_OR_ID]`."""

from pathlib import Path

from drdm_pipeline.studio.server import main

if __name__ == "__main__":
    raise SystemExit(main(examples=Path(__file__).with_name("examples")))
