"""Commands that keep a workspace safe."""
