"""The day's visits, and the brief for each."""
