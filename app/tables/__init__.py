"""Spreadsheets: `reading` them in an import, `mapping` their columns, and what a list implies."""

from sync.tables.layout import ADVICE, DATES, Field, ListOf

# The words in which a person says what a list and its columns are.
__all__ = ["ADVICE", "DATES", "Field", "ListOf"]
