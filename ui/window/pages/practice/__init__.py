"""The practice's figures."""
