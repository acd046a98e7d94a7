"""Arrival forecasts and the plausibility of splits. Light to import, for the web process."""
