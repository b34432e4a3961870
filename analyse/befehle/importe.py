"""`import bfcl` and `import inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyse.befehle import optionen as o
from analyse.befehle.konsole import gib_aus, melde_warnungen
from analyse.darstellung.zeichen import als_eine_zeile

if TYPE_CHECKING:
    from analyse.importe.funde import Einfuhr

Tag = Annotated[
    str | None, typer.Option(metavar="TAG", help="The run's label. Default: the model.")
]


def _schreibe(
    einfuhr: "Einfuhr", tag: str | None, faelle: str | None, ziel: Path, ueberschreiben: bool
) -> None:
    from analyse.darstellung.meldungen import in_worten
    from analyse.laeufe.einfuhr import schreibe_protokoll
    from analyse.laeufe.optionen import lade_optionen

    einfuhr.eingaben.extend([faelle] if faelle else ())
    befunde = schreibe_protokoll(einfuhr, tag, lade_optionen(faelle=faelle), ziel, ueberschreiben)
    melde_warnungen(map(in_worten, einfuhr.warnungen))
    liste = ", ".join(f"{befund} {anzahl:,}" for befund, anzahl in befunde.most_common())
    gib_aus([als_eine_zeile(f"Imported {befunde.total():,} lines into {ziel}: {liste}.") + "\n"])


def bfcl(
    ergebnisse: Annotated[
        Path,
        typer.Argument(metavar="ERGEBNISSE", help="One model's result folder, or a file of it."),
    ],
    daten: Annotated[
        Path, typer.Option(metavar="ORDNER", help="BFCL's data folder for these results.")
    ],
    ziel: o.Ziel,
    scores: Annotated[
        Path | None,
        typer.Option(metavar="ORDNER", help="The score folder; stores the published verdicts."),
    ] = None,
    max_tokens: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The run's token limit, to infer truncations."),
    ] = None,
    tag: Tag = None,
    ueberschreiben: o.Ueberschreiben = False,
) -> None:
    """Results of the Berkeley Function Calling Leaderboard (v1, v3, v4)."""
    from analyse.importe.bfcl import lies_bfcl

    _schreibe(lies_bfcl(ergebnisse, daten, scores, max_tokens), tag, None, ziel, ueberschreiben)


def inspect(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="An Inspect log, .eval or .json.")],
    ziel: o.Ziel,
    faelle: o.Faelle = None,
    tag: Tag = None,
    ueberschreiben: o.Ueberschreiben = False,
) -> None:
    """A log of Inspect AI."""
    from analyse.importe.inspect import lies_inspect

    _schreibe(lies_inspect(log), tag, faelle, ziel, ueberschreiben)
