"""Choosing, checking and approving outreach."""
