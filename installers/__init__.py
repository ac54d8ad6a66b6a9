"""Builds what a practice installs: Praxis with its Python, libraries and Tier 1 models.

`build` runs the steps. `praxis.spec` freezes the wheel with the help of `freezing`, and `windows`,
`macos` and `linux` wrap the result. `wine` does the Windows build on Linux, in order to test it.
"""

NOTICES = "THIRD-PARTY-NOTICES.txt"
OLDEST_MACOS = "14.0"
