"""Arrays in, arrays out. Nothing here imports Django or Celery."""

import os

# ONNX Runtime's official builds report to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
