class InputError(Exception):
    """Something a user can put right. The message is one sentence: the cause, and what to do."""

    @property
    def sentence(self) -> str:
        """Unlike `str(error)`, this can still be translated once it has been stored."""
        return self.args[0]
