"""Measurements, which docs/measurements.md describes."""

import os
import sys

# An installed Praxis has its bytecode, so the commands that are timed must keep theirs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
