"""Runs inside the project's own interpreter, with nothing but the standard library (3.9 and later)."""
