"""The encrypted workspace: its key, its schema, and the queries over it.

Functions take an open database and never begin a transaction; the use cases in `app` do that.
"""

import sys

# Both libraries load NumPy if they can, for features that Praxis does not use. That would add a
# tenth of a second to every command.
if "numpy" not in sys.modules:
    sys.modules["numpy"] = None  # type: ignore[assignment]
    try:
        import sqlite_utils  # noqa: F401
        import sqlite_vec  # noqa: F401
    finally:
        del sys.modules["numpy"]
