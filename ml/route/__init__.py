"""A course from a GPX file: its line, its climb, and where the points lie on it."""
