"""From findings to one card a patient, and what deciding on it means. Begin at `assess`."""
