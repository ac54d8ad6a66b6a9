"""The desktop window. Widgets show values and call use cases through the `Bridge`; no more."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide hooks every import, and reads the source of each module for `__feature__`, which Praxis
# does not use. That would make loading the rest of Praxis take a third longer.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
