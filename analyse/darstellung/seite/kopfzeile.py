"""The first words on a comparison: better or worse, and sure or not."""

from msgspec import Struct

from analyse.auswertung.vergleich.ergebnis import Vergleich, Vergleichsart
from analyse.darstellung.vergleich.faelle import verluste


class Kopfzeile(Struct, frozen=True):
    richtung: str
    sicherheit: str
    ton: str


def _hat_verluste(vergleich: Vergleich) -> bool:
    if vergleich.art is Vergleichsart.AUSWAHL:
        return False  # what was not sent again is not lost
    faelle = (*verluste(vergleich).values(), vergleich.belegt_schlechter, vergleich.rueckfaelle)
    return any(faelle) or bool(vergleich.verluste)


def kopfzeile(vergleich: Vergleich) -> Kopfzeile:
    if not (gepaart := vergleich.gepaart):
        andere = vergleich.mit_neuen_aufrufen or vergleich.andere_aufrufe
        return Kopfzeile("Other calls" if andere else "No verdict", "nothing to score", "achtung")
    wort = "better" if gepaart.aenderung > 0 else "worse"
    if vergleich.p_wert is None:
        neu_bewertet = vergleich.art is Vergleichsart.NEUBEWERTUNG
        sicherheit = "same answers, re-scored" if neu_bewertet else "only failures repeated"
    else:
        sicherheit = "sure" if vergleich.signifikant else "not sure"
    if not gepaart.aenderung:
        richtung, ton = "No change overall", "leise"
    elif vergleich.signifikant or vergleich.art is Vergleichsart.NEUBEWERTUNG:
        richtung, ton = wort.capitalize(), "gut" if wort == "better" else "schlecht"
    else:
        richtung, ton = f"Looks {wort}", "leise" if wort == "better" else "achtung"
    # Green must not stand above a loss that the change leaves out.
    if gepaart.aenderung >= 0 and _hat_verluste(vergleich):
        return Kopfzeile(f"{richtung}, but with losses", sicherheit, "achtung")
    return Kopfzeile(richtung, sicherheit, ton)
