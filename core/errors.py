"""Errors whose message is written for the operator: it names the cause and the fix."""


class BotsaError(Exception):
    """Shown as it is, without a traceback."""


class InputError(BotsaError):
    """A file or form that cannot be used, or is past a stated limit."""


class SetupError(BotsaError):
    """A setting, key, model or store that is missing or wrong."""


class NotIndexed(BotsaError):
    def __str__(self) -> str:
        return "The FAQ is still being indexed."
