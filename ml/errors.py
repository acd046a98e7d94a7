class InputError(Exception):
    """Something a user can put right. The message is one sentence: the cause, and what to do."""
