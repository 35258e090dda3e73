"""Real servers and ready-made data for tests and benchmarks."""
