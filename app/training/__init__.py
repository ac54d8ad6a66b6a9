"""Training: named scenarios in a workspace of their own, with a clock and an EHR to match.

Only the world outside Praxis is simulated. `server` answers as an EHR would, `clinic` acts on what
it was sent, and `mishaps` go wrong on cue. `course` starts it and moves the clock, and `debrief`
looks back. Everything that the trainee sees comes through the ordinary use cases.
"""
