"""The Loops page: what was approved and is not yet done."""
