"""Working with patients apart from their cards: charts, lists, visits, messages and drafts."""
