"""Getting ready for a day's visits: a few items for each, and a one-page brief."""
