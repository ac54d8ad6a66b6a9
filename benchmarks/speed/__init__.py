"""The parts of `python -m benchmarks`: `inputs` makes files, the rest time Praxis on them."""
