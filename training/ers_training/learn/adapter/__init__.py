"""What users call from their own Stable-Baselines3 code."""
