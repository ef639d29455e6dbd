"""Which config file and output folder a command means."""

import sys
from argparse import Namespace

from segmentry.settings.config_file import CONFIG, read_config


def config_of(arguments: Namespace) -> str | None:
    """./segmentry.toml describes one source, so a command that names a source must ask for it."""
    if arguments.config or not CONFIG.exists():
        return arguments.config or None
    if not getattr(arguments, "source", None):
        return str(CONFIG)
    print(f"{CONFIG} is not used, because a source is named. --config uses it.", file=sys.stderr)
    return None


def out_of(arguments: Namespace) -> str | None:
    """For the commands that read no source."""
    if arguments.out is None and (config := config_of(arguments)):
        return read_config(config).out
    return arguments.out or None
