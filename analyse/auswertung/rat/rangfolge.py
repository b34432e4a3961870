"""All advice on a run, with the most at stake first."""

from analyse.auswertung.rat.argumente import zu_argumenten
from analyse.auswertung.rat.auswahl import zur_auswahl
from analyse.auswertung.rat.betrieb import zum_betrieb
from analyse.auswertung.rat.erfunden import zu_erfundenen
from analyse.auswertung.rat.ergebnis import Lage, Rat
from analyse.auswertung.rat.fehlschlaege import zu_fehlschlaegen
from analyse.auswertung.schnitte import Schnitte
from analyse.laeufe.lauf import Lauf

_JE_ART = 5  # tools or arguments
_NUR_ZEIT = ("schnitt_latenz", "kaltstart")


def ratschlaege(lauf: Lauf, schnitte: Schnitte) -> list[Rat]:
    lage = Lage(lauf)
    alle = [
        *zum_betrieb(lage, schnitte),
        *zur_auswahl(lage, _JE_ART),
        *zu_fehlschlaegen(lage, _JE_ART),
        *zu_erfundenen(lage),
        *zu_argumenten(lage, _JE_ART),
    ]
    return sorted(
        alle, key=lambda rat: (not rat.ist_zweifel, -(rat.anteil or 0), rat.art in _NUR_ZEIT)
    )
