from collections.abc import Sequence


class InputError(Exception):
    """Something a user can put right. The message is one sentence: the cause, and what to do."""

    @property
    def sentence(self) -> str:
        """Unlike `str(error)`, this can still be translated once it has been stored."""
        return self.args[0]


def listed(names: Sequence[str]) -> str:
    """For a message: the first few names, and how many more there are."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
