"""The practice as a whole: `marking` goes through the charts, and the rest add up what it finds."""
