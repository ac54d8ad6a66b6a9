"""Source records as they were received, whose they are, and the charts made from them."""
