"""Whether a comparison gives a search anything to do."""

from analyse.auswertung.ursachensuche.saetze import saetze, satzpaare
from analyse.auswertung.vergleich.ergebnis import Aenderung, Vergleich, Vergleichsart
from analyse.auswertung.vergleich.ursachen import OHNE_WIRKUNG
from analyse.laeufe.lauf import Lauf
from analyse.schnittstellen.adressen import schnittstelle_von

_PROBEZEILEN = 20


def hat_anfragen(lauf: Lauf) -> bool:
    """As they were sent, and not as a log's reader has put them together."""
    positionen = lauf.antworten.filter("mit_anfrage")["position"].head(_PROBEZEILEN)
    return any(zeile.anfrage.ist_echt for zeile in lauf.quelle.zeilen(positionen))


def schlechtere_faelle(vergleich: Vergleich) -> list[str]:
    """Without a `soll`, any calls that are new."""
    ohne_soll = set(vergleich.ungewertet)
    andere = [*vergleich.mit_neuen_aufrufen, *(w.fall for w in vergleich.andere_aufrufe)]
    schlechtere = [wechsel.fall for wechsel in vergleich.verschlechtert]
    return schlechtere + [fall for fall in dict.fromkeys(andere) if fall in ohne_soll]


def _einzelne(aenderung: Aenderung) -> int:
    if aenderung.bereich == "auftakt":
        alte, neue = (list(saetze(text or "", ())) for text in (aenderung.alt, aenderung.neu))
        paare = satzpaare(alte, neue, set())
        return sum(not (p.alt and p.neu and p.alt.text == p.neu.text) for p in paare)
    wirkt = aenderung.name.partition(".")[0] not in OHNE_WIRKUNG
    return wirkt and aenderung.bereich in ("modell", "parameter", "werkzeug")


def lohnt_suche(alt: Lauf, neu: Lauf, vergleich: Vergleich) -> bool:
    """With one change, the comparison has named the suspect already."""
    return (
        vergleich.art is Vergleichsart.AUFNAHMEN
        and bool(schlechtere_faelle(vergleich))
        and sum(map(_einzelne, vergleich.aenderungen)) > 1
        and len({schnittstelle_von(lauf.erste.anfrage.pfad or "").name for lauf in (alt, neu)}) == 1
        and all(map(hat_anfragen, (alt, neu)))
    )
