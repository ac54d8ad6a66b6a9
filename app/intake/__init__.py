"""From files to charts: reading records, keeping them, and settling whose they are."""
