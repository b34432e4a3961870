"""The headline of a comparison in every format: better or worse, and sure or not."""

from collections.abc import Iterator

from msgspec import Struct

from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich, Vergleichsart
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ton
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.darstellung.vergleich.faelle import verluste


class Sicherheit(Struct, frozen=True):
    """How far a change is to be trusted: as a label, in the last line, and as a sentence."""

    marke: str
    fazit: str
    satz: str
    steht_fest: bool = False


_NEU_BEWERTET = Sicherheit(
    "same answers, re-scored",
    "{richtung}, {punkte} points (re-scored)",
    "These are the same answers, re-scored: no noise is involved, so there is no test.",
    steht_fest=True,
)
_WIEDERHOLT = Sicherheit(
    "only failures repeated",
    "{richtung}, {punkte} points (failures repeated)",
    "Repeats of selected failures can only improve, so there is no test.",
)
_SICHER = Sicherheit(
    "sure",
    "{richtung}, {punkte} points, significant",
    "{p}: significant, more than noise would explain.",
    steht_fest=True,
)
_UNSICHER = Sicherheit(
    "not sure",
    "{punkte} points, not significant",
    "{p}{zu_wenige:!: not significant; noise could explain it.}"
    "{zu_wenige:?, too few to tell: {geaenderte:#changed case} cannot show significance "
    "({mindestens} can).}{noetige:? A change of this size needs about {noetige:,} cases to show.}",
)


class Schlagzeile(Struct, frozen=True):
    titel: str
    marke: str
    ton: Ton
    fazit: str
    rauschen: str = ""
    intervall: str = ""


def _sicherheit(vergleich: Vergleich) -> Sicherheit:
    if vergleich.p_wert is None:
        return _NEU_BEWERTET if vergleich.art is Vergleichsart.NEUBEWERTUNG else _WIEDERHOLT
    return _SICHER if vergleich.signifikant else _UNSICHER


def _hat_verluste(vergleich: Vergleich) -> bool:
    if vergleich.art is Vergleichsart.AUSWAHL:
        return False  # what was not sent again is not lost
    schlechtere = vergleich.belegt_schlechter, vergleich.rueckfaelle
    return any((vergleich.verluste, *verluste(vergleich).values(), *schlechtere))


def _bewegte(vergleich: Vergleich, gepaart: Paarquote) -> Iterator[str]:
    verloren = len(vergleich.nur_alt) + len(vergleich.ausgefallen)
    dazu = f", {verloren:,} not compared" if verloren else ""
    yield f"{gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse{dazu}"
    if vergleich.rueckfaelle:
        yield f"{len(vergleich.rueckfaelle):,} worse than they once were"
    if vergleich.durch_server:
        yield f"{len(vergleich.durch_server):,} worse as delivered"
    if vergleich.durch_soll:
        yield zum_soll(vergleich)


def schlagzeile(vergleich: Vergleich) -> Schlagzeile:
    if not (gepaart := vergleich.gepaart):
        andere = len(vergleich.mit_neuen_aufrufen or vergleich.andere_aufrufe)
        fazit = f"no case has a verdict in both; {w.anzahl(andere, 'case')} with other calls"
        titel = "Other calls" if andere else "No verdict"
        return Schlagzeile(titel, "nothing to score", "achtung", fazit)
    sicherheit, besser = _sicherheit(vergleich), gepaart.aenderung > 0
    richtung = "better" if besser else "worse" if gepaart.aenderung else "no change"
    ton: Ton
    if not gepaart.aenderung:
        titel, ton = "No change overall", "normal"
    elif sicherheit.steht_fest:
        titel, ton = richtung.capitalize(), "gut" if besser else "schlecht"
    else:
        titel, ton = f"Looks {richtung}", "normal" if besser else "achtung"
    # Green must not stand above a loss that the change leaves out.
    if gepaart.aenderung >= 0 and _hat_verluste(vergleich):
        titel, ton = f"{titel}, but with losses", "achtung"
    fazit = FACHLICH(sicherheit.fazit, richtung=richtung, punkte=w.punkte(gepaart.aenderung))
    rauschen = FACHLICH(
        sicherheit.satz,
        p=f"p {w.p_wert(vergleich.p_wert, '= ')}{'' if vergleich.p_exakt else ' (approximate)'}",
        zu_wenige=vergleich.zu_wenige,
        geaenderte=gepaart.verbessert + gepaart.verschlechtert,
        mindestens=MIN_GEAENDERTE,
        noetige=vergleich.noetige_faelle or 0,
    )
    grenzen = vergleich.intervall
    intervall = " (95 % interval {} to {})".format(*map(w.punkte, grenzen)) if grenzen else ""
    fazit = "; ".join([fazit, *_bewegte(vergleich, gepaart)])
    return Schlagzeile(titel, sicherheit.marke, ton, fazit, rauschen, intervall)


def zum_soll(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> str:
    if not (gewinn := vergleich.durch_soll):
        return ""
    faelle = w.anzahl(gewinn.faelle, "case")
    return f"{w.punkte(gewinn.aenderung)} points rest on a changed {sprache('{soll}')}, in {faelle}"
