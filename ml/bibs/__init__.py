"""Reading bib numbers, in photos and along a track."""
