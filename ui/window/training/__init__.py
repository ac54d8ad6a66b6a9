"""Learning Praxis: the tour, and the bar that marks and steers training."""
