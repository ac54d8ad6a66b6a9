"""One patient at length."""
