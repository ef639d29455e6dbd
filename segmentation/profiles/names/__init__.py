"""Segments' names, and the action that goes with each."""
