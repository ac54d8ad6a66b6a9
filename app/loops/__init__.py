"""Open loops: `following` opens and runs them, `working` is what people do, `overview` shows them.

`asking` reaches the EHR for the agents, and `emergencies` keeps the practice's approved wording.
"""
