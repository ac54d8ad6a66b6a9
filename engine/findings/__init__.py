"""What a rule is, and what it answers. The rules themselves are in `engine.rules`."""
