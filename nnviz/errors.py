"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause and the way out."""
