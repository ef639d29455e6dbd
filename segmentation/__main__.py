"""`python -m segmentry`."""

from segmentry.flows.cli import console

if __name__ == "__main__":
    raise SystemExit(console())
