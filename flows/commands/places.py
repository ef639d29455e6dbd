"""Which config file and output folder a command means."""

import sys
from argparse import Namespace
from pathlib import Path

from segmentry.settings.config_file import CONFIG, output_folder


def config_of(arguments: Namespace) -> str | None:
    """./segmentry.toml describes one source, so a command that names a source must ask for it."""
    if arguments.config or not CONFIG.exists():
        return arguments.config or None
    if not getattr(arguments, "source", None):
        return str(CONFIG)
    print(f"{CONFIG} is not used, because a source is named. --config uses it.", file=sys.stderr)
    return None


def out_of(arguments: Namespace) -> Path:
    """For the commands that read no source."""
    return output_folder(arguments.out, None if arguments.out else config_of(arguments))
