"""The workspace's locks, accounts, audit log and backups."""
