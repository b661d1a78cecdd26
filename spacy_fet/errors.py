class FetError(ValueError):
    """A problem that the user can fix. The message says what it is and what to do."""
