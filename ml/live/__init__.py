"""A camera's stream: reading it, cutting it into files as it comes, and judging its picture."""
