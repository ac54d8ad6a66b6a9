"""The two pages that only training has."""
