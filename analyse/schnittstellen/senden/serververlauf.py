"""A request whose history a server held, with that history written out for any other server."""

from collections.abc import Sequence

from msgspec import Struct

from analyse.jsonwerte import als_text
from analyse.protokoll.antwortbeleg import Antwortkoerper
from analyse.protokoll.zeile import Zeile
from analyse.schnittstellen.adressen import schnittstelle_von
from analyse.schnittstellen.ereignisse import Ereignisse
from analyse.schnittstellen.lesen.anfrage import ANSCHLUSSFELDER, gespraech_in
from analyse.schnittstellen.schnittstelle import Koerper


class GanzeAnfrage(Struct, frozen=True):
    koerper: Koerper
    alte_fragen: int  # the user's messages that it has gained


def ist_ausschreibbar(zeile: Zeile) -> bool:
    """Whether it has the request and the answer as they were sent."""
    return zeile.anfrage.ist_echt and isinstance(zeile.beleg, Antwortkoerper)


def mit_vorgeschichte(pfad: str, anfrage: Koerper, davor: Sequence[Zeile]) -> GanzeAnfrage:
    """`davor` are the steps that it goes on from, the first one first."""
    schnittstelle = schnittstelle_von(pfad)
    eigene = {name: wert for name, wert in anfrage.items() if name not in ANSCHLUSSFELDER}
    if not (davor and (gedaechtnis := schnittstelle.gedaechtnis)):
        return GanzeAnfrage(eigene, 0)
    feld, verlauf, geerbte = schnittstelle.gespraech[0], [], Koerper()
    for zeile in davor:
        gesendet = zeile.anfrage.werte()
        geerbte |= {name: gesendet[name] for name in gedaechtnis.vererbt if name in gesendet}
        verlauf += gedaechtnis.eintraege(gesendet.get(feld) or [])
        if isinstance(zeile.beleg, Antwortkoerper):
            inhalt = zeile.beleg.inhalt
            verlauf += gedaechtnis.zug(
                Ereignisse(inhalt if isinstance(inhalt, str) else als_text(inhalt))
            )
    ganz = geerbte | eigene | {feld: verlauf + gedaechtnis.eintraege(anfrage.get(feld) or [])}
    return GanzeAnfrage(ganz, len(gespraech_in({feld: verlauf}).fragen))
