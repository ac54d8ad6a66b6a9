"""Follow-through: what an approval still needs before it has helped anyone.

An approval opens `goals`. The six `agents` read a frozen `dossier` through `tools` and return
signs. People record `acts`. From those alone the `machine` says where a loop stands, with the
`ladder` for one that is simply not getting done. `runs` puts the parts together.
"""
