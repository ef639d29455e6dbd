"""The errors that Segmentry raises on purpose. Their messages are written for the user."""

import re


class SegmentryError(Exception):
    """The root of Segmentry's errors."""


class InputError(SegmentryError, ValueError):
    """The input or the options were refused. Trying again unchanged cannot help."""


class UnfitOptionError(InputError):
    """An option names something that the source does not have, or does not apply to its format."""

    def __init__(self, message: str, flag: str = "", value: str | None = None) -> None:
        super().__init__(message)
        self.flag, self.value = flag, value


class HeldError(InputError):
    """The export looks broken, so nothing was published. `findings` are the signs."""

    def __init__(self, message: str, findings: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.findings = findings


class PassingError(SegmentryError):
    """A fault that may pass, such as a locked file or a dropped connection. Flows retry it."""


def is_ctrl_c(error: BaseException | None) -> bool:
    """Numba and imports wrap a Ctrl-C in errors of their own, and DuckDB may only name it."""
    if error is None:
        return False
    text = "" if isinstance(error, SegmentryError) else str(error)
    return (
        isinstance(error, KeyboardInterrupt)
        or re.search("Query interrupted|KeyboardInterrupt|^INTERRUPT", text) is not None
        or is_ctrl_c(error.__cause__ or error.__context__)
    )
