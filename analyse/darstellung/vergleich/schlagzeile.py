"""The first and last lines of a comparison: did it get better, is that more than noise, and why."""

import math
from collections.abc import Iterator

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich, Vergleichsart
from analyse.begriffe import Hinweis
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import fehlende_runden
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Ton
from analyse.darstellung.sprache import FACHLICH, Sprache

_URSACHEN = {"limit": "limit", "lesung": "reading", "erwartung": "expectation"}
_MAX_EINGRIFFE = 3


def ursache(name: str, vergleich: Vergleich, sprache: Sprache = FACHLICH) -> str:
    """What the limit does not explain goes by the name of what was changed."""
    eingriffe = list(map(sprache.begriff, vergleich.eingriffe)) or ["model"]
    if len(eingriffe) > _MAX_EINGRIFFE:
        eingriffe = [*eingriffe[: _MAX_EINGRIFFE - 1], "another change"]
    return " and ".join(_URSACHEN.get(teil) or " or ".join(eingriffe) for teil in name.split("+"))


def gleiche_faelle(alt: Laufbericht, neu: Laufbericht, gepaart: Paarquote) -> bool:
    """Whether the runs' own rates are those of the paired cases."""
    return all(
        lauf.quote is not None and math.isclose(lauf.quote, quote)
        for lauf, quote in ((alt, gepaart.alt), (neu, gepaart.neu))
    )


def _p(vergleich: Vergleich, p_wert: float) -> str:
    p = f"p {w.p_wert(p_wert, '= ')}"
    return p if vergleich.p_exakt else f"{p} (approximate)"


def rauschen(vergleich: Vergleich, gepaart: Paarquote) -> str:
    if vergleich.art is Vergleichsart.NEUBEWERTUNG:
        return "These are the same answers, re-scored: no noise is involved, so there is no test."
    if vergleich.p_wert is None:
        return "Repeats of selected failures can only improve, so there is no test."
    p = _p(vergleich, vergleich.p_wert)
    if vergleich.signifikant:
        return f"{p}: significant, more than noise would explain."
    satz = f"{p}: not significant; noise could explain it."
    if vergleich.zu_wenige:
        geaenderte = w.anzahl(gepaart.verbessert + gepaart.verschlechtert, "changed case")
        satz = (
            f"{p}, too few to tell: {geaenderte} cannot show significance ({MIN_GEAENDERTE} can)."
        )
    if noetig := vergleich.noetige_faelle:
        satz += f" A change of this size needs about {noetig:,} cases to show."
    return satz


def _paarsaetze(vergleich: Vergleich, gepaart: Paarquote) -> Iterator[Block]:
    ton: Ton = "gut" if gepaart.aenderung > 0 else "schlecht" if gepaart.aenderung < 0 else "normal"
    intervall = ""
    if vergleich.intervall:
        intervall = " (95 % interval {} to {})".format(*map(w.punkte, vergleich.intervall))
    faelle = w.anzahl(gepaart.faelle, "paired case")
    yield Absatz(f"Change: {w.punkte(gepaart.aenderung)} points on {faelle}{intervall}.", ton)
    teile = [f"{ursache(n, vergleich)} {w.punkte(t)}" for n, t in vergleich.ursachen.items() if t]
    ursachen = f" By cause: {', '.join(teile)}." if teile else ""
    bleiben = vergleich.weiter_gescheitert
    in_beiden = f", {bleiben:,} failing in both" if bleiben else ""
    yield Absatz(
        f"{gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse{in_beiden}.{ursachen}"
    )
    yield Absatz(rauschen(vergleich, gepaart))
    besser, schlechter = len(vergleich.belegt_besser), len(vergleich.belegt_schlechter)
    if besser or schlechter:
        yield Absatz(f"Single cases beyond noise: {besser:,} better, {schlechter:,} worse.")


def zum_soll(vergleich: Vergleich, sprache: Sprache = FACHLICH) -> str:
    if not (gewinn := vergleich.durch_soll):
        return ""
    faelle = w.anzahl(gewinn.faelle, "case")
    return f"{w.punkte(gewinn.aenderung)} points rest on a changed {sprache('{soll}')}, in {faelle}"


_UNZUGESTELLT = {
    Hinweis.NUR_IM_TEXT: (
        "whose calls came only as text",
        "the server, whose tool-call parser missed them",
    ),
    Hinweis.AUFGELEGT: ("that were not waited for", "the application's time limit"),
}


def lieferung(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Absatz]:
    if not vergleich.geliefert:
        return
    saetze, gruende = [], []
    for hinweis, (antworten, grund) in _UNZUGESTELLT.items():
        davor, danach = (lauf.hinweise.get(hinweis, 0) for lauf in (alt, neu))
        if davor or danach:
            saetze.append(f"Answers {antworten}: {davor:,} -> {danach:,}.")
            gruende.append(f"Cause: {grund}.")
    if gepaart := vergleich.geliefert.gepaart:
        saetze.append(
            f"As delivered to an application, the change is {w.punkte(gepaart.aenderung)} points:"
            f" {gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse."
        )
    yield Absatz(" ".join(saetze + gruende), "schlecht" if vergleich.durch_server else "normal")


def vorbehalte(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Absatz]:
    """What makes the change less than it seems."""
    if vergleich.durch_soll:
        yield Absatz(f"{zum_soll(vergleich)}.")
    if vergleich.durch_server:
        yield from lieferung(alt, neu, vergleich)


def _nachgeholte(vergleich: Vergleich) -> Iterator[str]:
    for nachgeholt in vergleich.nachgeholt:
        art = "cut" if nachgeholt.befund == "abgeschnitten" else nachgeholt.befund
        anteil = w.von(nachgeholt.gelungen, nachgeholt.gesendet)
        satz = f"{anteil} {art} answers now succeed"
        if nachgeholt.ohne_soll:
            satz += f". Whole, but without a soll of their own: {nachgeholt.ohne_soll:,}"
        yield satz


def _quoten(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Block]:
    titel, gepaart = f"{vergleich.alt} -> {vergleich.neu}", vergleich.gepaart
    if vergleich.nachgeholt:
        yield from (Absatz(f"{titel}: {satz}", "stark") for satz in _nachgeholte(vergleich))
        return
    staende = " -> ".join(w.von(lauf.gelungen, lauf.bewertet) for lauf in (alt, neu))
    soll = f"; {zum_soll(vergleich)}" if vergleich.durch_soll else ""
    if gepaart and not gleiche_faelle(alt, neu, gepaart):
        quoten = f"{w.prozent(gepaart.alt)} -> {w.prozent(gepaart.neu)}"
        yield Absatz(f"{titel}: {quoten} gelungen in the paired cases{soll}", "stark")
        yield Absatz(f"Over all their rounds, which are not alike: {staende}.")
    elif alt.bewertet or neu.bewertet:
        quoten = f"{w.prozent(alt.quote)} -> {w.prozent(neu.quote)}"
        yield Absatz(f"{titel}: {staende} gelungen ({quoten}){soll}", "stark")
    else:
        yield Absatz(f"{titel}: no soll", "stark")


def schlagzeile(
    alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich, ansicht: Ansicht
) -> Iterator[Block]:
    yield from _quoten(alt, neu, vergleich)
    yield from (*fehlende_runden(alt), *fehlende_runden(neu))
    if alt.anfragefehler or neu.anfragefehler:
        yield Absatz(
            f"Request errors: {alt.anfragefehler:,} -> {neu.anfragefehler:,}. They lower a run's "
            "own rate and stay out of the change.",
            "schlecht",
        )
    if vergleich.gepaart:
        yield from _paarsaetze(vergleich, vergleich.gepaart)
    else:
        yield Absatz("No case has the same question, an answer and a soll in both runs.")
    yield from lieferung(alt, neu, vergleich)
    # Where few rounds have a second step, the table's latency says as much.
    if (paar := vergleich.aufwand) and (not ansicht.knapp or alt.gespraeche or neu.gespraeche):
        faelle = w.anzahl(paar.faelle, "shared case")
        yield Absatz(f"Mean per round, over {faelle}: {w.aufwand(paar.alt, paar.neu)}.")


def fazit(vergleich: Vergleich) -> str:
    titel = f"{vergleich.alt} -> {vergleich.neu}"
    if not (gepaart := vergleich.gepaart):
        andere = len(vergleich.mit_neuen_aufrufen or vergleich.andere_aufrufe)
        return (
            f"{titel}: no case has a verdict in both; {w.anzahl(andere, 'case')} with other calls."
        )
    richtung = "better" if gepaart.aenderung > 0 else "worse" if gepaart.aenderung else "no change"
    if vergleich.p_wert is None:
        sicher = "re-scored" if vergleich.art is Vergleichsart.NEUBEWERTUNG else "failures repeated"
        urteil = f"{richtung}, {w.punkte(gepaart.aenderung)} points ({sicher})"
    elif vergleich.signifikant:
        urteil = f"{richtung}, {w.punkte(gepaart.aenderung)} points, significant"
    else:
        urteil = f"{w.punkte(gepaart.aenderung)} points, not significant"
    teile = [urteil, f"{gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse"]
    if verloren := len(vergleich.nur_alt) + len(vergleich.ausgefallen):
        teile[-1] += f", {verloren:,} not compared"
    if vergleich.rueckfaelle:
        teile.append(f"{len(vergleich.rueckfaelle):,} worse than they once were")
    if vergleich.durch_server:
        teile.append(f"{len(vergleich.durch_server):,} worse as delivered")
    return f"{titel}: {'; '.join(filter(None, [*teile, zum_soll(vergleich)]))}."
