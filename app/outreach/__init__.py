"""Outreach: `choosing` makes the list, `approving` commits to it, and `sending` carries it out."""
