"""Arrays in, arrays out. Nothing here imports Django or Celery."""
