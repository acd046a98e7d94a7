"""Which runner each passage at a camera is, decided for all of them together. No faces are used."""
