"""A model's text in any dialect, and a response body of any interface."""

import random
from contextlib import suppress

from analyse.dialekte.leser import lies_text
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import schreibe
from analyse.laeufe.spalten import Inhalte
from analyse.protokoll.format import Zeilenfelder
from analyse.protokoll.werkzeuge import werkzeuge_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.beurteilung import beurteile_zeile
from tests import drahtformate
from tests.analyse.dialekte.schreibweisen import DENKHUELLEN, SCHREIBWEISEN, zufaellige_aufrufe
from tests.fuzz.verformung import als_text, im_text
from tests.fuzz.ziel import Ziel
from tests.saetze import DATEN, RICHTIG, WERKZEUGE, aufruf, zeilen_von

_PROBEN = [zeilen_von(DATEN / name) for name in ("dialekte.jsonl", "weitere-dialekte.jsonl")]
_ANGEBOT = werkzeuge_aus([*WERKZEUGE, *(w for zeilen in _PROBEN for w in zeilen[0]["werkzeuge"])])
_NAMEN = sorted({dialekt for dialekt, _ in SCHREIBWEISEN})


def _pruefe_text(daten):
    """The first byte names a dialect to force, since some forms are read only then."""
    text, erzwungen = als_text(daten[1:]), _NAMEN[sum(daten[:1]) % len(_NAMEN)]
    for werkzeuge, dialekt in ((None, None), (_ANGEBOT, None), (_ANGEBOT, erzwungen)):
        lesung = lies_text(text, werkzeuge, dialekt)
        assert lesung.bruch is None or 0 <= lesung.bruch.stelle <= len(text)
        assert all(a.name and isinstance(a.arguments, dict) for a in lesung.aufrufe)
        if fragment := lesung.fragment:
            assert isinstance(fragment.name, str | None)
            assert isinstance(fragment.offen, str | None)
            assert all(isinstance(name, str) for name in fragment.arguments or ())
        schreibe(lesung.aufrufe)


def _texte():
    zufall = random.Random(1)
    for dialekt, schreibweise in SCHREIBWEISEN:
        for aufrufe in ([RICHTIG, aufruf("suche")], zufaellige_aufrufe(zufall)[0]):
            yield bytes([_NAMEN.index(dialekt)]) + schreibweise(aufrufe).encode()
    for zeile in (zeile for zeilen in _PROBEN for zeile in zeilen):
        yield b"\0" + zeile["roh_inhalt"].encode()


def _pruefe_koerper(daten):
    with suppress(Eingabefehler):
        felder = Zeilenfelder(fall="a", soll=[RICHTIG], antwort=als_text(daten))
        beurteilt = beurteile_zeile(zeile_aus(felder))
        Inhalte.von(beurteilt)
        schreibe([beurteilt.warnungen(), beurteilt.abgeleitete_felder()])


def _koerper():
    ganz = drahtformate.Skizze("a", "b", (("notiere", '{"status": "kunde"}'),))
    geschnitten = drahtformate.Skizze(aufrufe=(("suche", "{}"), ("notiere", '{"s')), am_limit=True)
    for form in (*drahtformate.MIT_AUFRUFEN, drahtformate.completions):
        for skizze in (ganz, geschnitten):
            yield from (form(skizze, strom).encode() for strom in (False, True))
    for zeile in zeilen_von(DATEN / "server.jsonl"):
        antwort = zeile["antwort"]
        yield antwort.encode() if isinstance(antwort, str) else schreibe(antwort)


DIALEKTE = Ziel(_pruefe_text, _texte, im_text(*(m for paar in DENKHUELLEN for m in paar)), roh=0.7)
STROEME = Ziel(_pruefe_koerper, _koerper, im_text("data: ", "\n\n", "[DONE]"), roh=0.25)
