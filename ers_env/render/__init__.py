"""Text and pictures of a table, drawn from its snapshot alone."""
