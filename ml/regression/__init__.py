"""From embeddings to cumulative race time (CRT), and how well that works."""
