"""C-CDA documents: the summaries and notes that every certified EHR can export."""
