"""`bewerte` and `export`."""

from typing import Annotated, Literal

from typer import Option

from analyse.befehle import optionen as o
from analyse.befehle.konsole import gib_aus, melde_warnungen
from analyse.begriffe import Verlaeufe


def bewerte(
    lauf: o.Lauf,
    ziel: o.Ziel,
    ein: o.Leseoptionen,
    ueberschreiben: o.Ueberschreiben = False,
    format: o.Format = "text",
    alle: o.Alle = False,
) -> None:
    """Judge every line again, without a model, and say which verdicts changed."""
    from analyse.auswertung.neubewertung import neubewertung
    from analyse.befehle import ausgabe, eingabe
    from analyse.darstellung.bloecke import Ansicht

    eingabe.pruefe_ausgabe(ziel, ueberschreiben, [lauf], ein)
    ansicht = Ansicht(format, alle)
    with eingabe.lader_fuer(ein, ganze=Verlaeufe.ALLE) as lader:
        kopie = lader.kopiere(lauf, ziel, ueberschreiben, ausgabe.umfang(ansicht).erklaert)
        ergebnis = neubewertung(kopie, lader.laeufe_der_kopie(kopie))
    ausgabe.liefere(ergebnis, ansicht)


def export(
    laeufe: o.Laeufe,
    ziel: o.Ziel,
    ein: o.Laufoptionen,
    ueberschreiben: o.Ueberschreiben = False,
    befund: o.Befunde = None,
    je: Annotated[Literal["antwort", "runde"], Option(help="What a row stands for.")] = "antwort",
) -> None:
    """A flat table with a row per answer or round, as .parquet or .csv."""
    from analyse.auswertung.export import flache_tabelle
    from analyse.befehle import eingabe
    from analyse.darstellung.meldungen import in_worten
    from analyse.darstellung.tabellendatei import exportiere, ist_parquet
    from analyse.laeufe.auswahl import Auswahl
    from analyse.laeufe.spalten import Inhalte
    from analyse.laeufe.warnungen import warnungen_von

    eingabe.pruefe_ausgabe(ziel, ueberschreiben, laeufe, ein)
    ist_parquet(ziel)
    with eingabe.lader_fuer(ein) as lader:
        gelesen = lader.laeufe(laeufe, Auswahl(ein.tag, ein.stufe, befund), Inhalte)
        melde_warnungen(map(in_worten, warnungen_von(gelesen)))
        tabelle = flache_tabelle(gelesen, befund or (), je)
    exportiere(tabelle, ziel, ueberschreiben)
    gib_aus([f"Wrote {tabelle.height:,} rows to {ziel}.\n"])
