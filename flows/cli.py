"""The `segmentry` command. Only the command that is called gets imported, so start-up is short."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from segmentry import __version__
from segmentry.errors import InputError, SegmentryError, is_ctrl_c
from segmentry.flows.ctrl_c import safe_ctrl_c

COMMANDS = {
    "demo": "Invent a shop's orders, segment them and print the report's path.",
    "run": "Segment the customers in a source, and write the tables and the report.",
    "init": "Write a commented segmentry.toml with the columns recognised in a source.",
    "score": "Assign customers with the stored model, without refitting.",
    "query": "Run read-only SQL on the outputs.",
    "report": "Render a stored run again, without the source.",
    "runs": "List the runs.",
    "undo": "Remove the latest run. The one before is current again.",
    "rename": "Rename a segment. Later runs keep the name.",
    "backfill": "Build the history of runs from one source of orders.",
    "export": "Write customers and their segments to a file or Postgres, or the model as SQL.",
    "campaign": "Write a list of customers to contact, less a hold-out.",
    "lift": "Compare a campaign's customers with its hold-out.",
    "schedule": "Serve the Prefect flow on a schedule, until Ctrl-C.",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def console() -> int:
    """`main` for a process of its own, in which collecting the imports' objects is time lost."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its products here are too small to share.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, TextIOWrapper):  # As in the files, whatever a cron job's locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # asyncio, on which the schedule runs, stops cleanly only under Python's own handler.
    with nullcontext() if sys.argv[1:2] == ["schedule"] else safe_ctrl_c():
        status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 2 the input or options were refused, 1 anything else."""
    try:
        _dispatch(sys.argv[1:] if argv is None else list(argv))
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as head, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (KeyboardInterrupt, Exception) as error:
        if is_ctrl_c(error):
            return _fail("Interrupted.", 1)
        if not isinstance(error, SegmentryError | OSError | MemoryError):
            raise
        return _fail(str(error) or "Out of memory.", 2 if isinstance(error, InputError) else 1)
    return 0


def _dispatch(words: list[str]) -> None:
    if words and words[0] in COMMANDS:
        name = words[0]
        command = import_module(f"segmentry.flows.commands.{name}")
        parser = _Parser(
            f"segmentry {name}", f"%(prog)s {command.USAGE}", COMMANDS[name], allow_abbrev=False
        )
        parser.add_argument(
            "--out",
            metavar="DIR",
            help="The output folder. Default: segments, or demo for the demo.",
        )
        if name != "demo":
            parser.add_argument(
                "--config",
                metavar="FILE",
                help="A file of options, over which the command line wins. "
                "Default: ./segmentry.toml, unless a source is named.",
            )
        command.configure(parser)
        command.execute(parser.parse_intermixed_args(words[1:]))
        return
    parser = _Parser("segmentry", description="Customer segments from a shop's orders.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, about in COMMANDS.items():
        commands.add_parser(name, help=about)
    parser.parse_args(words)
    parser.print_help()


def _fail(message: str, status: int) -> int:
    from segmentry.flows.terminal import printable
    from segmentry.sources.readers.postgres import redact

    print(f"segmentry: {printable(redact(message))}", file=sys.stderr)
    return status
