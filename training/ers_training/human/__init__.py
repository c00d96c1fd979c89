"""A person at the table: their seat, their screens and their key presses."""
