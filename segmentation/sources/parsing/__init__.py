"""Cells to values: dates, numbers, ids, the header, and rows that are not data."""
