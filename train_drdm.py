"""Train DRDM on rendered people, DeepFashion or your own photos. See docs/training.md.

accelerate launch train_drdm.py --preset small --output_dir my-model
"""

import sys
from collections.abc import Sequence

from drdm_pipeline.errors import InputError
from drdm_pipeline.training.options import parse_options


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_options(arguments)

    # Imported late, so that --help and mistyped options do not wait for torch.
    from torch import OutOfMemoryError

    from drdm_pipeline.training.run import train

    try:
        train(options)
    except (InputError, OSError) as error:
        sys.exit(f"error: {' '.join(str(error).split())}")
    except OutOfMemoryError:
        sys.exit("error: out of GPU memory: lower --train_batch_size and raise --gradient_accumulation_steps")
    except KeyboardInterrupt:
        sys.exit("stopped: continue from the last checkpoint with --resume_from_checkpoint latest")


if __name__ == "__main__":
    main()
