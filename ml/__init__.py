"""Arrays in, arrays out. Nothing here imports Django or Celery."""

import os

__version__ = "0.1.0"

# ONNX Runtime's official builds report to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# Threads that spin between two layers slow to a crawl when anything else needs their core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# The pictures are too small for OpenCV to share out, and `threads.py` keeps the cores busy.
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
