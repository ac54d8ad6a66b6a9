"""What tests share: invented records, practices, servers and people at the controls."""
