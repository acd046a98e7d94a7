from django.db import models


class LooseFile(models.Model):
    """A stored file that no row names yet, or any longer. No other file is ever deleted."""

    name = models.CharField(max_length=200, primary_key=True)
    noted_at = models.DateTimeField(auto_now_add=True)
    # From here on no row may take it.
    is_released = models.BooleanField(default=False)
