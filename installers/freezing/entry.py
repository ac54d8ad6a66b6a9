"""Where the frozen app starts."""

import os
import sys

from ui.cli import main

if sys.platform == "linux":
    # The browser that a sign-in opens must load the system's libraries, and not the bundle's.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
# So each Praxis that this one starts finds its libraries afresh, and may outlive it.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

main()
