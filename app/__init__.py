"""The use cases, grouped by subject. The window and the command line do nothing but call these.

This is the only place where the engine, the store and the EHR meet, and where transactions begin.
"""

import store  # noqa: F401 - before any module here can load sqlite-utils the slow way.
