"""`faelle`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyse.befehle import optionen as o
from analyse.befehle.konsole import UNVOLLSTAENDIG
from analyse.fehler import Eingabefehler

if TYPE_CHECKING:
    from analyse.erwartung.fallbestand import Fallbestand


def _bestand(ziel: Path, lauf: str, ein: o.Leseoptionen, ueberschreiben: bool) -> "Fallbestand":
    """The cases to start from: those of --faelle, or else those that ZIEL has."""
    from analyse.erwartung.fallbestand import ENDUNGEN, Fallbestand, lies_bestand
    from analyse.laeufe.auswahl import zerlege
    from analyse.protokoll.ausgabedatei import pruefe_ziel
    from analyse.protokoll.dateiname import endung_von

    if endung_von(ziel.name) not in ENDUNGEN:
        raise Eingabefehler(f"{ziel}: the name must end in {', '.join(ENDUNGEN)}")
    quelle = ein.faelle or (str(ziel) if ziel.exists() and not ueberschreiben else None)
    an_ort = bool(quelle and os.path.exists(quelle) and ziel.exists() and ziel.samefile(quelle))
    eingaben = (zerlege(name).datei for name in (lauf, ein.werkzeugdatei, ein.parser) if name)
    pruefe_ziel(ziel, ueberschreiben or an_ort, eingaben)
    return lies_bestand(quelle) if quelle else Fallbestand()


def faelle(
    lauf: o.Lauf,
    ein: o.Leseoptionen,
    ziel: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--ziel",
            metavar="ZIEL",
            help="The .yaml, .csv or .jsonl to write or add to. Default: that of --faelle.",
        ),
    ] = None,
    uebernimm: Annotated[
        list[str] | None,
        typer.Option(metavar="FALL", help="Expect this run's calls instead. Repeatable; * is all."),
    ] = None,
    variante: Annotated[
        list[str] | None,
        typer.Option(metavar="FALL", help="Allow this run's calls too. Repeatable; * is all."),
    ] = None,
    ueberschreiben: Annotated[
        bool, typer.Option("--ueberschreiben", help="Drop what ZIEL has, and start afresh.")
    ] = False,
    stufe: o.Stufen = None,
    format: o.Format = "text",
    alle: o.Alle = False,
) -> None:
    """Write a run's conversations as cases, or accept its behaviour into the cases you have."""
    from analyse.auswertung.faelle.pflege import Wunsch, mit_gegenprobe, mit_herkunft, pflege_faelle
    from analyse.befehle import ausgabe, eingabe
    from analyse.darstellung.bloecke import Ansicht
    from analyse.erwartung.korrektur import korrekturen_aus
    from analyse.laeufe.auswahl import Auswahl

    if not (ziel := ziel or (Path(ein.falldatei) if ein.falldatei else None)):
        raise Eingabefehler("name the file of cases with -o, or as `faelle` in analyse.toml")
    bestand, regeln = _bestand(ziel, lauf, ein, ueberschreiben), ein.regeln()
    wunsch = Wunsch(uebernimm or (), variante or ())
    with eingabe.lader_fuer(ein, mit_faellen=False) as lader:
        korrekturen = korrekturen_aus(bestand.faelle, regeln.maskiere)
        lader.nimm_faelle(korrekturen, alle_chats=True)
        gelesen = lader.lauf(lauf, Auswahl(stufen=stufe))
        pflege, bearbeitung = pflege_faelle(bestand, gelesen, wunsch)
        if not pflege.faelle:
            gruende = ", ".join(f"{grund} {n}" for grund, n in pflege.ausgelassene_runden.items())
            raise Eingabefehler(
                f"{gelesen.angabe}: no round is fit to become a case ({gruende}). "
                "--fehlschlag sets failed calls aside, and --erfolg soll a log's outcome"
            )
        # Read again as a report would, which joins only the chats that have a case.
        lader.nimm_faelle(korrekturen_aus(bestand.faelle_nach(ziel, bearbeitung), regeln.maskiere))
        danach = lader.lauf(lauf, Auswahl(stufen=stufe))
        pflege = mit_gegenprobe(pflege, str(ziel), gelesen, danach)
        bearbeitung = mit_herkunft(bearbeitung, bestand, pflege, danach)
    if bearbeitung.aenderungen or bearbeitung.neue or bestand.datei != str(ziel):
        bestand.schreibe(ziel, bearbeitung)
    ausgabe.liefere(pflege, Ansicht(format, alle))
    if pflege.abgelehnt:
        raise typer.Exit(UNVOLLSTAENDIG)
