"""The errors and warnings that a user can mend. Anything else is a bug."""

import warnings


class Eingabefehler(Exception):
    """A call or an input is unusable; the message names the cause."""


class Zeilenfehler(Eingabefehler):
    """One record is unusable. Whoever knows its file and line adds them."""


class Eingabewarnung(UserWarning):
    """An input was usable, but perhaps not as meant. The commands print it as any other warning."""


def warne(*texte: str) -> None:
    for text in texte:
        warnings.warn(text, Eingabewarnung, stacklevel=3)
