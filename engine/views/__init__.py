"""A chart or a panel arranged for reading, apart from how it is drawn."""
