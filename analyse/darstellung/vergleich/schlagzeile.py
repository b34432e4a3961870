"""The headline of a comparison in every format: better or worse, and sure or not."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich, Vergleichsart
from analyse.auswertung.verhalten.ergebnis import WieZuvor
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ton
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.darstellung.vergleich import verhalten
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
    zuvor = vergleich.getestet and vergleich.wie_zuvor and vergleich.wie_zuvor.signifikant
    return any((vergleich.verluste, *verluste(vergleich).values(), *schlechtere, zuvor))


def _ausserdem(vergleich: Vergleich) -> Iterator[str]:
    if vergleich.rueckfaelle:
        yield f"{len(vergleich.rueckfaelle):,} worse than they once were"
    if vergleich.durch_server:
        yield f"{len(vergleich.durch_server):,} worse as delivered"
    if vergleich.durch_soll:
        yield zum_soll(vergleich)
    if (test := vergleich.verhalten) and test.signifikant and not vergleich.signifikant:
        yield f"acts differently (p {w.p_wert(test.p_wert, '= ')})"


def _nicht_verglichene(vergleich: Vergleich) -> str:
    return FACHLICH(
        "{verloren:?, {verloren:,} not compared}{offene:?, {offene:,} unfinished}",
        verloren=len(vergleich.nur_alt) + len(vergleich.sonst(vergleich.ausgefallen)),
        offene=len(vergleich.ohne_ergebnis),
    )


def _unfertig(fazit: str) -> Schlagzeile:
    """The finished rounds may be just those that did as before, so they show no gain."""
    return Schlagzeile("Not decided", "unfinished", "achtung", f"not decided; {fazit}")


def _ohne_quote(vergleich: Vergleich) -> Schlagzeile:
    if not (test := vergleich.verhalten):
        andere = len(vergleich.mit_neuen_aufrufen or vergleich.andere_aufrufe)
        fazit = f"no case has a verdict in both; {w.anzahl(andere, 'case')} with other calls"
        return Schlagzeile(
            "Other calls" if andere else "No verdict", "nothing to score", "achtung", fazit
        )
    fazit = verhalten.mit_erstem_merkmal(test)
    if not test.gepaart:
        return Schlagzeile("Other tasks", "not like for like", "achtung", fazit)
    fazit += _nicht_verglichene(vergleich)
    if vergleich.ohne_ergebnis and not test.signifikant:
        faelle = w.anzahl(len(vergleich.andere_aufrufe), "case")
        return _unfertig(f"{faelle} with other calls{_nicht_verglichene(vergleich)}")
    if test.signifikant:
        return Schlagzeile("Acts differently", "sure", "achtung", fazit)
    if test.zu_wenige:
        return Schlagzeile("Too few rounds to tell", "not sure", "achtung", fazit)
    if _hat_verluste(vergleich):
        return Schlagzeile("No change beyond noise, but with losses", "not sure", "achtung", fazit)
    return Schlagzeile("No change beyond noise", "no rate", "normal", fazit)


def _wie_zuvor(vergleich: Vergleich, zuvor: WieZuvor) -> Schlagzeile:
    """All paired cases were made from one of the runs."""
    geaenderte = verhalten.geaenderte(zuvor) + _nicht_verglichene(vergleich)
    titel, marke, ruhig = "Calls as before", "made from a run", not _hat_verluste(vergleich)
    if zuvor.geaenderte:
        titel = "Changed within noise" if zuvor.p_wert and not zuvor.signifikant else "Changed"
        marke = "sure" if zuvor.signifikant else "not sure"
    titel += "" if ruhig else ", with losses"
    ruhig &= not (zuvor.geaenderte or (vergleich.verhalten and vergleich.verhalten.signifikant))
    fazit = "; ".join([geaenderte, *_ausserdem(vergleich)])
    if vergleich.ohne_ergebnis and not zuvor.signifikant:
        return _unfertig(fazit)
    return Schlagzeile(titel, marke, "normal" if ruhig else "achtung", fazit)


def _rauschen(vergleich: Vergleich, getestet: Paarquote) -> str:
    return FACHLICH(
        _sicherheit(vergleich).satz,
        p=f"p {w.p_wert(vergleich.p_wert, '= ')}{'' if vergleich.p_exakt else ' (approximate)'}",
        zu_wenige=vergleich.zu_wenige,
        geaenderte=getestet.verbessert + getestet.verschlechtert,
        mindestens=MIN_GEAENDERTE,
        noetige=vergleich.noetige_faelle or 0,
    )


def schlagzeile(vergleich: Vergleich) -> Schlagzeile:
    if not (getestet := vergleich.getestet):
        zuvor = vergleich.wie_zuvor
        return _wie_zuvor(vergleich, zuvor) if zuvor else _ohne_quote(vergleich)
    sicherheit, besser = _sicherheit(vergleich), getestet.aenderung > 0
    richtung = "better" if besser else "worse" if getestet.aenderung else "no change"
    ton: Ton
    if not getestet.aenderung:
        titel, ton = "No change overall", "normal"
    elif sicherheit.steht_fest:
        titel, ton = richtung.capitalize(), "gut" if besser else "schlecht"
    else:
        titel, ton = f"Looks {richtung}", "normal" if besser else "achtung"
    # Green must not stand above a loss that the change leaves out.
    if getestet.aenderung >= 0 and _hat_verluste(vergleich):
        titel, ton = f"{titel}, but with losses", "achtung"
    punkte, grenzen = w.punkte(getestet.aenderung), vergleich.intervall
    intervall = " (95 % interval {} to {})".format(*map(w.punkte, grenzen)) if grenzen else ""
    bewegte = f"{getestet.verbessert:,} better, {getestet.verschlechtert:,} worse"
    fazit = [
        FACHLICH(sicherheit.fazit, richtung=richtung, punkte=punkte),
        bewegte + _nicht_verglichene(vergleich),
        *([verhalten.geaenderte(vergleich.wie_zuvor)] if vergleich.wie_zuvor else ()),
        *_ausserdem(vergleich),
    ]
    rauschen = _rauschen(vergleich, getestet)
    if vergleich.ohne_ergebnis and getestet.aenderung >= 0:
        offen = _unfertig(f"in the rest {'; '.join(fazit)}")
        return replace(offen, rauschen=rauschen, intervall=intervall)
    return Schlagzeile(titel, sicherheit.marke, ton, "; ".join(fazit), rauschen, intervall)


def zum_soll(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> str:
    if not (gewinn := vergleich.durch_soll):
        return ""
    faelle = w.anzahl(gewinn.faelle, "case")
    return f"{w.punkte(gewinn.aenderung)} points rest on a changed {sprache('{soll}')}, in {faelle}"
