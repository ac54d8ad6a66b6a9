"""The ways into a workspace and out of it: setting up, signing in, recovering and locking."""
