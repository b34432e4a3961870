"""`bewerte` and `export`."""

from analyse.befehle import optionen as o
from analyse.befehle.konsole import gib_aus, warne


def bewerte(
    lauf: o.Lauf,
    ziel: o.Ziel,
    ueberschreiben: o.Ueberschreiben = False,
    format: o.Ausgabeformat = o.Format.TEXT,
    alle: o.Alle = False,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    kerne: o.Kerne = None,
) -> None:
    """Judge every line again, without a model, and say which verdicts changed."""
    from analyse.auswertung.neubewertung import bewerte_neu
    from analyse.befehle import ablauf
    from analyse.darstellung.neubewertung import dokument
    from analyse.protokoll.quelle import oeffne, zerlege
    from analyse.urteil.regeln import lade_regeln

    ablauf.pruefe_ausgabe(ziel, ueberschreiben, lauf, faelle, werkzeuge, parser)
    datei, tag = zerlege(lauf)
    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt)
    with ablauf.betrieb(kerne) as betrieb:
        genannt = ablauf.genannt(format, alle)
        ergebnis = bewerte_neu(oeffne(datei), tag, ziel, ueberschreiben, regeln, betrieb, genannt)
    stuecke = ablauf.gesetzt(format, ergebnis, dokument(ergebnis), ergebnis.warnungen)
    ablauf.liefere(stuecke, ergebnis.warnungen)


def export(
    laeufe: o.Laeufe,
    ziel: o.Ziel,
    ueberschreiben: o.Ueberschreiben = False,
    tag: o.Tags = None,
    stufe: o.Stufen = None,
    befund: o.Befunde = None,
    parser: o.Parser = None,
    faelle: o.Faelle = None,
    werkzeuge: o.Werkzeuge = None,
    dialekt: o.Dialekt = None,
    wie_gespeichert: o.WieGespeichert = False,
    kerne: o.Kerne = None,
) -> None:
    """A flat table with a row per answer, as .parquet or .csv."""
    from analyse.auswertung.export import exportiere, flache_tabelle, ist_parquet
    from analyse.befehle import ablauf
    from analyse.tabelle.lauf import Lesart, lies_laeufe, warnungen_von
    from analyse.tabelle.rahmen import ist
    from analyse.tabelle.reihe import INHALTE
    from analyse.urteil.regeln import lade_regeln

    ablauf.pruefe_ausgabe(ziel, ueberschreiben, *laeufe, faelle, werkzeuge, parser)
    ist_parquet(ziel)
    regeln = lade_regeln(parser, faelle, werkzeuge, dialekt, wie_gespeichert)
    with ablauf.betrieb(kerne) as betrieb:
        gelesen = lies_laeufe(laeufe, Lesart(regeln, INHALTE, tag or (), stufe or (), betrieb))
    warne(warnungen_von(gelesen))
    tabelle = flache_tabelle(gelesen)
    tabelle = tabelle.filter(ist(*befund)) if befund else tabelle
    exportiere(tabelle, ziel, ueberschreiben)
    gib_aus([f"Wrote {tabelle.height:,} rows to {ziel}.\n"])
