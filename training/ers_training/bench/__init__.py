"""The slap-v1 benchmark and its report."""
