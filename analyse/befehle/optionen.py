"""The options that several commands share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from analyse.befehle.konsole import melde
from analyse.begriffe import Befund

if TYPE_CHECKING:
    from analyse.erwartung.projektdatei import Vorgaben
    from analyse.erwartung.regeln import Regeln

_LAUF = "A protocol, another tool's log or a folder; DATEI:TAG for one run of it; - for stdin."
Lauf = Annotated[str, Argument(metavar="LAUF", help=_LAUF)]
Laeufe = Annotated[list[str], Argument(metavar="LAUF...", help=_LAUF)]

Format = Annotated[
    Literal["text", "json", "markdown"], Option("--format", help="How to print the result.")
]
Ziel = Annotated[Path, Option("-o", "--ziel", metavar="ZIEL", help="The file to write.")]
Ueberschreiben = Annotated[bool, Option("--ueberschreiben", help="Replace ZIEL if it exists.")]
Alle = Annotated[bool, Option("--alle", help="Do not shorten lists and values.")]
Faelle = Annotated[
    str | None,
    Option("--faelle", metavar="DATEI", help="Cases (.jsonl, .yaml, .csv, .txt) to judge against."),
]
Stufen = Annotated[
    list[str] | None, Option("--stufe", metavar="STUFE", help="Only this stage. Repeatable.")
]
Befunde = Annotated[
    list[Befund] | None,
    Option("--befund", metavar="BEFUND", help="Only answers with this verdict. Repeatable."),
]
Masken = Annotated[
    list[str] | None,
    Option(
        "--maskiere",
        metavar="REGEX",
        help="Matching text, such as dates, counts as equal. Repeatable.",
    ),
]


@dataclass
class Vorgabeoptionen:
    """Whether the project's file fills in what the command line leaves open."""

    ohne_vorgaben: Annotated[
        bool, Option("--ohne-vorgaben", help="Do not read analyse.toml or [tool.analyse].")
    ] = False

    @cached_property
    def projektdatei(self) -> "Vorgaben":
        from analyse.erwartung.projektdatei import Vorgaben, lies_vorgaben

        return Vorgaben() if self.ohne_vorgaben else lies_vorgaben()

    @cached_property
    def vorgaben(self) -> "Vorgaben":
        """Names the keys that all commands share, once."""
        vorgaben = self.projektdatei
        if namen := [name for name in vorgaben.werte if name != "lauf"]:
            melde(f"Defaults from {vorgaben.datei}: {', '.join(namen)}.")
        return vorgaben


@dataclass
class Regeloptionen(Vorgabeoptionen):
    """What does not count."""

    frei: Annotated[
        list[str] | None,
        Option(metavar="MUSTER", help="Calls to these tools do not count in a round. Repeatable."),
    ] = None
    fehlschlag: Annotated[
        list[str] | None,
        Option(metavar="REGEX", help="Nor does a call whose result has a match. Repeatable."),
    ] = None
    ignoriere: Annotated[
        list[str] | None,
        Option(metavar="WERKZEUG.ARGUMENT", help="This argument is not compared. Repeatable."),
    ] = None
    maskiere: Masken = None

    def regeln(self) -> "Regeln":
        return self.vorgaben.regeln(
            frei=self.frei,
            fehlschlag=self.fehlschlag,
            ignoriere=self.ignoriere,
            maskiere=self.maskiere,
        )


@dataclass
class Leseoptionen(Regeloptionen):
    """How lines are judged."""

    parser: Annotated[
        str | None,
        Option(
            metavar="DATEI.py:FUNKTION",
            help="Your own reader, tried first. 'eingebaut' sets aside an earlier one's reading.",
        ),
    ] = None
    faelle: Faelle = None
    erfolg: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The log's field that decides a round, as reward or 'score>=0.8'. "
            "'soll' judges by the calls.",
        ),
    ] = None
    werkzeuge: Annotated[
        str | None,
        Option(metavar="DATEI", help="Tools, or a run that has them, for lines that name none."),
    ] = None
    dialekt: Annotated[
        str | None, Option(metavar="NAME", help="Read text in this dialect only.")
    ] = None
    kerne: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Processes for large files. Default: all cores."),
    ] = None

    @property
    def falldatei(self) -> str | None:
        return self.vorgaben.wert("faelle", self.faelle) or None

    @property
    def werkzeugdatei(self) -> str | None:
        return self.vorgaben.wert("werkzeuge", self.werkzeuge) or None


@dataclass
class Laufoptionen(Leseoptionen):
    """The same, and which of them count."""

    tag: Annotated[
        list[str] | None, Option("--tag", metavar="TAG", help="Only this run. Repeatable.")
    ] = None
    stufe: Stufen = None
    wie_gespeichert: Annotated[
        bool, Option("--wie-gespeichert", help="Take stored verdicts instead of judging afresh.")
    ] = False

    @property
    def falldatei(self) -> str | None:
        """Stored verdicts exclude cases, so there a default would only be in the way."""
        return self.faelle if self.wie_gespeichert else super().falldatei


@dataclass
class Berichtsoptionen:
    format: Annotated[
        Literal["text", "json", "markdown", "html", "junit"] | None,
        Option(help="How to print the result. Default: text, or as -o is named."),
    ] = None
    ziel: Annotated[
        Path | None,
        Option("-o", "--ziel", metavar="ZIEL", help="Write to this file, not to stdout."),
    ] = None
    ueberschreiben: Ueberschreiben = False
    alle: Alle = False
    ohne_inhalte: Annotated[
        bool,
        Option("--ohne-inhalte", help="Leave only ids, verdicts, names and figures, for sharing."),
    ] = False
    befund: Annotated[
        list[Befund] | None,
        Option(
            "--befund",
            metavar="BEFUND",
            help="List the cases with this verdict; the figures stay whole. Repeatable.",
        ),
    ] = None
