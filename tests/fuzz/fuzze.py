"""Fuzzes a reader with atheris: `python -m tests.fuzz.fuzze ZIEL ORDNER -max_total_time=240`.

ORDNER keeps the corpus, seeded from the samples. Any exception but Eingabefehler is a finding.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["analyse"]):
    from analyse.dialekte.leser import lies_text
    from analyse.fehler import Eingabefehler
    from analyse.laeufe.lader import Lader
    from analyse.laeufe.spalten import Inhalte, Summen
    from analyse.protokoll.format import Zeilenfelder
    from analyse.protokoll.werkzeuge import werkzeuge_aus
    from analyse.protokoll.zeile import zeile_aus
    from analyse.urteil.beurteilung import beurteile_zeile

from analyse.jsonwerte import schreibe
from tests import drahtformate
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, satz, zeilen_von

ANGEBOT = werkzeuge_aus([*WERKZEUGE, *zeilen_von(DATEN / "dialekte.jsonl")[0]["werkzeuge"]])
ABLAGE = tempfile.TemporaryDirectory()


def dialekte(daten):
    text = daten.decode(errors="surrogateescape")
    for werkzeuge in (None, ANGEBOT):
        lesung = lies_text(text, werkzeuge)
        assert lesung.bruch is None or 0 <= lesung.bruch.stelle <= len(text)
        schreibe(lesung.aufrufe)


def stroeme(daten):
    with contextlib.suppress(Eingabefehler):
        antwort = daten.decode(errors="surrogateescape")
        Inhalte.von(
            beurteile_zeile(zeile_aus(Zeilenfelder(fall="a", soll=[RICHTIG], antwort=antwort)))
        )


def protokolle(daten):
    quelle, kopie = (Path(ABLAGE.name, name) for name in ("quelle", "kopie"))
    quelle.write_bytes(daten)
    with contextlib.suppress(Eingabefehler), Lader() as lader:
        lader.laeufe([str(quelle)], zusatz=Summen)
        vorher = lader.laeufe([str(quelle)], zusatz=Inhalte)
        lader.kopiere(str(quelle), kopie, True, 0)
        if not vorher[0].uebersprungen:
            nachher = lader.laeufe([str(kopie)])
            assert befunde(nachher) == befunde(vorher)


def befunde(laeufe):
    return [lauf.antworten["befund"].to_list() for lauf in laeufe]


def saat(ziel):
    texte = [zeile["roh_inhalt"] for zeile in zeilen_von(DATEN / "dialekte.jsonl")]
    skizze = drahtformate.Skizze("a", "b", (("notiere", '{"status": "kunde"}'),))
    koerper = [form(skizze, strom) for form in drahtformate.MIT_AUFRUFEN for strom in (False, True)]
    if ziel is not protokolle:
        return [text.encode() for text in (texte if ziel is dialekte else koerper)]
    anfrage = {
        "messages": [{"role": "user", "content": [{"text": "?"}]}],
        "tools": WERKZEUGE[:1],
        "max_tokens": 7,
    }
    matcher = {
        "$eins_von": [{"$regex": "a"}, {"$menge": [{"$ungefaehr": [1, 2]}]}, {"$text": "kunde"}]
    }
    saetze = [
        satz(antwort=koerper[0], anfrage=anfrage, lauf={"id": "a"}),
        satz(soll=[aufruf(status={"$optional": matcher})]),
    ]
    saetze += [
        satz(dauer_s="6,42", RUNDE="1", aufrufe=[["f", "{}"]], werkzeuge=WERKZEUGE[:1]),
        [satz(), satz()],
    ]
    return [schreibe(s) for s in (*saetze, *zeilen_von(DATEN / "kursformat.jsonl"))]


if __name__ == "__main__":
    ziel = {f.__name__: f for f in (dialekte, stroeme, protokolle)}[sys.argv.pop(1)]
    (ordner := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for nummer, daten in enumerate(saat(ziel)):
        (ordner / f"saat-{nummer}").write_bytes(daten)
    atheris.Setup([*sys.argv, f"-artifact_prefix={ordner}-", "-timeout=5"], ziel)
    atheris.Fuzz()
