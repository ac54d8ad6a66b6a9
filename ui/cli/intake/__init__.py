"""Commands that bring records in, from files or from the EHR."""
