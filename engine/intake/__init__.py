"""Judging what sources send: which version is newest, whose it is, and what it leaves out."""
