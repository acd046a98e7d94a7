"""The board has no tables. The manual gives this address for `note_changed_splits`."""

from webapp.races.stamps import note_changed_splits

__all__ = ["note_changed_splits"]
