"""From frames to every person's track, and from tracks to the runner of interest."""
