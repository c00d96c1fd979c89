"""A class tournament. Each student's policy runs in a confined process, and plays for a rating."""
