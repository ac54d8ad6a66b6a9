"""What surrounds the pages of an open workspace. Begin at `workbench`."""
