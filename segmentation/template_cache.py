"""Keeps compiled Jinja templates between runs. Compiling them takes half a second."""

from contextlib import suppress

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from segmentry import __version__


class _Cache(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # A full temporary folder costs time, and must not cost the run.
            super().dump_bytecode(bucket)


def template_cache() -> FileSystemBytecodeCache | None:
    """In the user's private temporary folder, if there can be one."""
    with suppress(OSError, RuntimeError):
        return _Cache(pattern=f"segmentry-{__version__}-%s.cache")
    return None
