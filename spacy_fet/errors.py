class FetError(ValueError):
    """A problem that the user can fix. The message says what it is and what to do."""


def first_line(error: Exception) -> str:
    """The gist of another library's error."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
