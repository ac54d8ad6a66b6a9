"""The EHR page: connecting, testing the connection, and how fresh and complete the data is."""
