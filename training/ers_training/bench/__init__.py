"""The benchmark's suites, and their report."""
