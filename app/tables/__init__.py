"""Spreadsheets: `reading` them in an import, `mapping` their columns, and what a list implies."""
