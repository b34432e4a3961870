"""A line as the joiner takes it: read, but held against no expectation yet."""

from analyse.protokoll.zeile import Zeile
from analyse.runden.glied import Glied, anfragemarken, glied_aus
from analyse.schnittstellen.lesen.anfrage import lies_anfrage
from analyse.urteil.belege import antwort_von, lesung_von
from analyse.urteil.beurteilung import Etappen, ohne_pause
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def glied_in_etappen(zeile: Zeile, position: int, optionen: Urteilsoptionen) -> Etappen[Glied]:
    angebot, masken = lies_anfrage(zeile.anfrage, None).werkzeuge, optionen.regeln.maskiere
    antwort = antwort_von(zeile)
    yield
    lesung = lesung_von(zeile, antwort, angebot or optionen.werkzeuge, optionen)
    yield
    marken = anfragemarken(zeile, angebot, masken)
    yield
    return glied_aus(zeile, position, marken, antwort, lesung, masken)


def glied_von(zeile: Zeile, position: int, optionen: Urteilsoptionen) -> Glied:
    return ohne_pause(glied_in_etappen(zeile, position, optionen))
