"""Commands that list and explain cards, decide on them, and follow what was approved."""
