"""The error that bad input raises, everywhere in the project."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the cure."""
