"""Arrival forecasts and the plausibility of splits. The web process calls this: numpy only."""
