"""Connecting to Postgres, with errors that never hold the password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import unquote

from segmentry.errors import InputError, PassingError, SegmentryError

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Connection

# Greedy up to the last "@", because people paste passwords without escaping them.
_PASSWORD_IN_AUTHORITY = re.compile(
    r"(\b[a-z][\w+]{0,30}://[^:/\s]*:)((?:(?![?&]\w+=)\S)*)(?=@)", re.IGNORECASE
)
_PASSWORD_IN_QUERY = re.compile(r"([?&](?:ssl)?password=)([^&\s]*)", re.IGNORECASE)
# As in libpq's `host=db password='a b'`, or ODBC's `Server=db;Pwd={a;b}`.
_PASSWORD_IN_KEYWORDS = re.compile(
    r"((?<![?&\w])(?:password|sslpassword|pwd)\s*=\s*)('(?:\\.|[^'\\])*'|\{.*?\}|\S+)",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
_PASSING = re.compile(
    "connection refused|timeout expired|timed out|server closed the connection|no connection to"
    "|terminating connection|connection reset|could not (receive|send) data|ssl syscall"
    "|the database system is|too many (clients|connections)|connection slots|deadlock detected"
    "|no route to host|network is unreachable|temporary failure in name resolution"
    "|conflict with recovery",
    re.IGNORECASE,
)


def is_url(source: object) -> bool:
    """Whether a source or target is a Postgres URL."""
    return isinstance(source, str) and _SCHEME.match(source) is not None


def redact(text: str) -> str:
    """The text with the password of each URL or connection string in it replaced by stars."""
    for pattern in (_PASSWORD_IN_AUTHORITY, _PASSWORD_IN_QUERY, _PASSWORD_IN_KEYWORDS):
        text = pattern.sub(r"\1***", text)
    return text


def refuse_keywords(place: object) -> None:
    """Refuse a source or target such as `host=db password=x`, without repeating it."""
    if isinstance(place, str) and not is_url(place) and _PASSWORD_IN_KEYWORDS.search(place):
        raise InputError(
            "Write a Postgres connection as a URL, postgresql://user@host/database, and put its "
            "password in PGPASSWORD."
        )


def split_password(source: str) -> tuple[str, str | None]:
    """A Postgres URL without its password, and the password. Other sources are left as they are."""
    if is_url(source) and (found := re.search(r"([?&])password=([^&]*)&?", source)):
        rest = source[: found.end(1)] + source[found.end() :]
        return split_password(rest.rstrip("?&"))[0], unquote(found[2])
    if is_url(source) and (found := _PASSWORD_IN_AUTHORITY.match(source)):
        return found[1].removesuffix(":") + source[found.end() :], unquote(found[2])
    return source, None


@contextmanager
def connect(url: str) -> Iterator["Connection"]:
    """An ADBC connection. The driver's errors leave the block as InputError or PassingError."""
    try:
        from adbc_driver_manager import Error
        from adbc_driver_postgresql import dbapi  # type: ignore[import-untyped]
    except ImportError:
        raise InputError("Postgres needs a driver: pip install 'segmentry[postgres]'.") from None

    try:
        with dbapi.connect(_SCHEME.sub("postgresql://", url, count=1)) as connection:
            yield connection
        return
    except (Error, OSError) as error:  # Arrow reports a stream that breaks off as OSError.
        failure = failure_of(url, str(error))
    # Raised outside the handler, so that the driver's own error is not even its context.
    raise failure


def failure_of(url: str, message: str) -> SegmentryError:
    """The error to raise for one of the driver's messages."""
    kind = PassingError if _PASSING.search(message) else InputError
    for secret in sorted(_secrets(url), key=len, reverse=True):
        message = message.replace(secret, "***")
    return kind(f"{redact(url)}: {' '.join(redact(message).split())}")


def _secrets(url: str) -> set[str]:
    found = [match[2] for match in _PASSWORD_IN_AUTHORITY.finditer(url)]
    found += [match[2] for match in _PASSWORD_IN_QUERY.finditer(url)]
    # libpq cuts an unescaped password at these marks, and quotes the pieces as host or port.
    pieces = [piece for password in found for piece in re.split("[@/:?,]", password)]
    return {*found, *map(unquote, found), *pieces, os.environ.get("PGPASSWORD", "")} - {""}
