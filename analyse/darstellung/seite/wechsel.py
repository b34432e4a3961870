"""The ways in which a case can have changed: a filter each, and a label on its row."""

from msgspec import Struct

from analyse.auswertung.seitendaten.gruppen import Paargruppen
from analyse.auswertung.seitendaten.seite import Seitendaten
from analyse.auswertung.vergleich.ergebnis import (
    Fallwechsel,
    Gegenueberstellung,
    Vergleich,
    Vergleichsart,
)
from analyse.darstellung.sprache import SCHLICHT
from analyse.darstellung.vergleich.faelle import (
    LISTEN,
    im_rauschen,
    nicht_verglichene,
    nur_in,
    verluste,
)


class Wechsel(Struct, frozen=True):
    titel: str
    ton: str
    faelle: list[str]


def _ids(liste: list[Fallwechsel]) -> list[str]:
    return [wechsel.fall for wechsel in liste]


def _aus(listen: dict[str, list[str]], ton: str) -> list[Wechsel]:
    return [Wechsel(titel, ton, faelle) for titel, faelle in listen.items() if faelle]


def zu_beachten(vergleich: Vergleich) -> list[Wechsel]:
    """The cases that the change does not tell of."""
    neue = {
        LISTEN["rueckfaelle"]: _ids(vergleich.rueckfaelle),
        LISTEN["neue_aufrufe"]: vergleich.mit_neuen_aufrufen,
    }
    verlorene, uebrige = verluste(vergleich, SCHLICHT), nicht_verglichene(vergleich, SCHLICHT)
    if vergleich.art is Vergleichsart.AUSWAHL:
        # What was not sent again must not bury what was.
        uebrige[nur_in(vergleich.alt)] = verlorene.pop(nur_in(vergleich.alt))
    return [*_aus(neue, "schlecht"), *_aus(verlorene, "achtung"), *_aus(uebrige, "leise")]


def einzelne(vergleich: Vergleich) -> list[Wechsel]:
    listen = {
        LISTEN["andere_aufrufe"]: _ids(vergleich.andere_aufrufe),
        LISTEN["andere_worte"]: [wechsel.fall for wechsel in vergleich.andere_worte],
    }
    return _aus(listen, "leise" if im_rauschen(vergleich) else "achtung")


def im_vergleich(
    ergebnis: Gegenueberstellung, vergleich: Vergleich, gruppen: Paargruppen
) -> list[Wechsel]:
    """In the order of the list of cases."""
    alt, neu = ergebnis.lauf(vergleich.alt), ergebnis.lauf(vergleich.neu)
    beachten = zu_beachten(vergleich)
    return [
        *_aus({"Worse beyond noise": vergleich.belegt_schlechter}, "schlecht"),
        Wechsel("Worse", "schlecht", _ids(vergleich.verschlechtert)),
        *(wechsel for wechsel in beachten if wechsel.ton != "leise"),
        *_aus({"Better beyond noise": vergleich.belegt_besser}, "gut"),
        Wechsel("Better", "gut", _ids(vergleich.verbessert)),
        *einzelne(vergleich),
        Wechsel("Flaky", "achtung", alt.wackelnd + neu.wackelnd),
        Wechsel("Still failing", "leise", gruppen.weiter_gescheitert),
        *_aus({"Failing differently": _ids(vergleich.anders_gescheitert)}, "leise"),
        *(wechsel for wechsel in beachten if wechsel.ton == "leise"),
    ]


def im_bericht(seite: Seitendaten) -> list[Wechsel]:
    gescheitert = [fall for gruppen in seite.laeufe for fall in gruppen.gescheitert]
    wackelnd = [fall for lauf in seite.ergebnis.laeufe for fall in lauf.wackelnd]
    return [Wechsel("Failing", "schlecht", gescheitert), Wechsel("Flaky", "achtung", wackelnd)]
