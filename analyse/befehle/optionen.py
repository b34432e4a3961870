"""The options that several commands share."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from analyse.begriffe import Befund


class Format(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()


class Berichtsformat(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()
    HTML = auto()


_LAUF = "A protocol, DATEI:TAG for one run of it, or - for standard input."
Lauf = Annotated[str, Argument(metavar="LAUF", help=_LAUF)]
Laeufe = Annotated[list[str], Argument(metavar="LAUF...", help=_LAUF)]

Ausgabeformat = Annotated[Format, Option("--format", help="How to print the result.")]
Berichtsausgabe = Annotated[
    Berichtsformat | None,
    Option("--format", help="How to print the result. Default: text, or as -o is named."),
]
Ziel = Annotated[Path, Option("-o", "--ziel", metavar="ZIEL", help="The file to write.")]
Berichtsziel = Annotated[
    Path | None, Option("-o", "--ziel", metavar="ZIEL", help="Write to this file, not to stdout.")
]
Ueberschreiben = Annotated[bool, Option("--ueberschreiben", help="Replace ZIEL if it exists.")]
Alle = Annotated[bool, Option("--alle", help="Do not shorten lists and values.")]
OhneInhalte = Annotated[
    bool, Option("--ohne-inhalte", help="Leave only ids, verdicts, names and figures, for sharing.")
]

Parser = Annotated[
    str | None,
    Option(
        "--parser",
        metavar="DATEI.py:FUNKTION",
        help="Your own reader, tried first. 'eingebaut' sets aside an earlier one's reading.",
    ),
]
Faelle = Annotated[
    str | None, Option("--faelle", metavar="DATEI", help="Corrected or missing soll, joined by id.")
]
Werkzeuge = Annotated[
    str | None, Option("--werkzeuge", metavar="DATEI", help="Tools for lines that name none.")
]
Dialekt = Annotated[
    str | None, Option("--dialekt", metavar="NAME", help="Read text in this dialect only.")
]
WieGespeichert = Annotated[
    bool, Option("--wie-gespeichert", help="Take stored verdicts instead of judging afresh.")
]
Kerne = Annotated[
    int | None,
    Option("--kerne", min=1, metavar="N", help="Processes for large files. Default: all cores."),
]

Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="Only this run. Repeatable.")
]
Stufen = Annotated[
    list[str] | None, Option("--stufe", metavar="STUFE", help="Only this stage. Repeatable.")
]
Befunde = Annotated[
    list[Befund] | None,
    Option("--befund", metavar="BEFUND", help="Only answers with this verdict. Repeatable."),
]
Fallbefunde = Annotated[
    list[Befund] | None,
    Option(
        "--befund",
        metavar="BEFUND",
        help="List the cases with this verdict; the figures stay whole. Repeatable.",
    ),
]
