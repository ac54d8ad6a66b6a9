"""Work that carries on behind whichever page is showing."""
