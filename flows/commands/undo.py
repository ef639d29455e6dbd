"""segmentry undo."""

from argparse import ArgumentParser, Namespace

from segmentry.flows.commands.places import out_of
from segmentry.flows.terminal import print_lines
from segmentry.flows.undoing import undo

USAGE = "[--out DIR]"


def configure(parser: ArgumentParser) -> None:
    """It has no options of its own."""


def execute(arguments: Namespace) -> None:
    done = undo(out=out_of(arguments))
    as_of = f", as of {done.as_of}," if done.as_of else ""
    lines = [f"Removed run {done.removed_run_id}. Run {done.current_run_id}{as_of} is current."]
    if not done.has_all_columns:
        lines.append(
            "Its measures and kept columns are no longer stored. "
            "current_customers has them again after the next run."
        )
    print_lines(lines)
