"""The options of a run, defined once for the command line, the config file and Python."""

DEFAULT_OUT = "segments"
