"""The Windows build, made and tried on Linux under Wine 8. Nothing here is part of a release.

`rig` is a Windows computer, and `native` holds what must be compiled for it.
"""
