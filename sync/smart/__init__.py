"""Signing in to the EHR: SMART's standalone launch and Backend Services, and keeping a token."""
