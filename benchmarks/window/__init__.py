"""Times the window, offscreen, on a demo practice or on a copy of a workspace.

    uv run python -m benchmarks.window

`launching` and `sitting` say where each time begins and ends.
"""
