"""Commands that watch and steer the agents and the models."""
