"""What a training run keeps on disk. None of it needs torch."""
