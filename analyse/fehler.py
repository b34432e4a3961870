"""The errors and warnings that a user can mend. Anything else is a bug."""

import warnings


class Eingabefehler(Exception):
    """A call or an input is unusable; the message names the cause."""


class Zeilenfehler(Eingabefehler):
    """One record is unusable. Whoever knows its file and line adds them."""


class Sollfehler(Zeilenfehler):
    """A fault in the syntax of `soll`, which other fields share. `rest` follows their name."""

    def __init__(self, rest: str, feld: str = "soll") -> None:
        super().__init__(rest, feld)
        self.rest, self.feld = rest, feld

    def __str__(self) -> str:
        return f"`{self.feld}`{self.rest}"


class Textfehler(Eingabefehler):
    """A file's text is unusable. Whoever knows the file's name puts it in front."""

    def __init__(self, zeile: int, grund: str) -> None:
        super().__init__(f"line {zeile}: {grund}")


class Eingabewarnung(UserWarning):
    """An input was usable, but perhaps not as meant. The commands print it as any other warning."""


def warne(*texte: str) -> None:
    for text in texte:
        warnings.warn(text, Eingabewarnung, stacklevel=3)
