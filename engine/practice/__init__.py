"""How the practice is doing as a whole.

`measures` marks one chart, and `figures` adds the marks up. `patterns`, the Practice Improvement
agent, and `disclosure`, which prepares an export, are handed only those totals.
"""
