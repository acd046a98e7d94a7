"""Cameras whose footage comes as it is filmed."""
