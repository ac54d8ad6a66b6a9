"""The People page: accounts, passphrases, the recovery key and the idle lock."""
