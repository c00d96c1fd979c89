"""From a file of measured reaction times to a latency."""
