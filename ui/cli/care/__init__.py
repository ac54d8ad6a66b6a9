"""Commands about patients apart from their cards."""
