from django.db import models


class LooseFile(models.Model):
    """A stored file that no row names yet, or any longer. No other file is ever deleted."""

    name = models.CharField(max_length=200, primary_key=True)
    noted_at = models.DateTimeField(auto_now_add=True)
    # From here on no row may take it.
    is_released = models.BooleanField(default=False)


class ClockReading(models.Model):
    """One row, which decides when stored things are old enough to delete. See `jobs.clock`."""

    read_at = models.DateTimeField()
    # The same instant, less the gaps between readings that were too long to trust.
    trusted_at = models.DateTimeField()
