"""What the window and the command line both say, a subject to a module."""
