"""Keeping a workspace safe: who may open it, what they did, and getting it back."""
