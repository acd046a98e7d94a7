"""The product's settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["SPLITSIGHT_HOME"] = tempfile.mkdtemp(prefix="splitsight-test-")
atexit.register(shutil.rmtree, os.environ["SPLITSIGHT_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SPLITSIGHT_MODELS", "SPLITSIGHT_WEIGHTS"):
    os.environ.pop(name, None)
os.environ.pop("SPLITSIGHT_STORAGE_URL", None)

from webapp.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
