"""The networks that turn a masked clip into features."""
