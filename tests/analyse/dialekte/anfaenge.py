"""The verdict on each prefix of a text, had the limit cut it there."""

from msgspec.structs import replace

from analyse.protokoll.format import felder_aus
from analyse.protokoll.zeile import zeile_aus
from analyse.urteil.beurteilung import beurteile_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def urteile_je_anfang(text, soll, dialekt=None, **felder):
    """From the empty one to the whole. The line is built once, unlike with `beurteile`."""
    werte = {"fall": "a", "soll": soll, "roh_inhalt": text, "finish_reason": "length", **felder}
    zeile, optionen = zeile_aus(felder_aus(werte)), Urteilsoptionen(dialekt=dialekt)
    belege = (replace(zeile.beleg, text=text[:bis]) for bis in range(len(text) + 1))
    return [beurteile_zeile(replace(zeile, beleg=beleg), optionen).urteil for beleg in belege]
