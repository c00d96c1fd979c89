"""Worker processes, and how an agent reaches them."""
