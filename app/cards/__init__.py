"""From charts to decisions: review the panel, list the cards, and settle or pass on each."""
