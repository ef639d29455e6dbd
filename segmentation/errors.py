"""The errors that Segmentry raises on purpose. Their messages are written for the user."""


class SegmentryError(Exception):
    """The root of Segmentry's errors."""


class InputError(SegmentryError, ValueError):
    """The input or the options were refused. Trying again unchanged cannot help."""


class PassingError(SegmentryError):
    """A fault that may pass, such as a locked file or a dropped connection. Flows retry it."""
