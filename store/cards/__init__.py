"""What review published, what people did about it, and what has followed."""
