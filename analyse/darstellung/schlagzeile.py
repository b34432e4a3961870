"""The first lines of a comparison: did it get better, is that more than noise, and why."""

from collections.abc import Iterator

from analyse.auswertung.bericht import Laufbericht
from analyse.auswertung.statistik import MIN_GEAENDERTE
from analyse.auswertung.vergleich.ergebnis import Paarquote, Vergleich, Vergleichsart
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bericht import fehlende_runden
from analyse.darstellung.bloecke import Absatz, Block, Ton

URSACHEN = {
    "limit": "limit",
    "modell": "model",
    "limit+modell": "limit and model",
    "lesung": "reading",
    "erwartung": "expectation",
    "lesung+erwartung": "reading and expectation",
}


def _rauschen(vergleich: Vergleich, gepaart: Paarquote) -> str:
    if vergleich.art is Vergleichsart.NEUBEWERTUNG:
        return "These are the same answers, re-scored: no noise is involved, so there is no test."
    if vergleich.p_wert is None:
        return "Repeats of selected failures can only improve, so there is no test."
    p = "p < 0.0001" if vergleich.p_wert < 0.0001 else f"p = {vergleich.p_wert:.3g}"
    p += "" if vergleich.p_exakt else " (approximate)"
    if vergleich.zu_wenige:
        geaenderte = w.anzahl(gepaart.verbessert + gepaart.verschlechtert, "changed case")
        return (
            f"{p}, too few to tell: {geaenderte} cannot show significance ({MIN_GEAENDERTE} can)."
        )
    if vergleich.signifikant:
        return f"{p}: significant, more than noise would explain."
    return f"{p}: not significant; noise could explain it."


def _paarsaetze(vergleich: Vergleich, gepaart: Paarquote) -> Iterator[Block]:
    ton: Ton = "gut" if gepaart.aenderung > 0 else "schlecht" if gepaart.aenderung < 0 else "normal"
    intervall = ""
    if vergleich.intervall:
        intervall = " (95 % interval {} to {})".format(*map(w.punkte, vergleich.intervall))
    faelle = w.anzahl(gepaart.faelle, "paired case")
    yield Absatz(f"Change: {w.punkte(gepaart.aenderung)} points on {faelle}{intervall}.", ton)
    teile = ", ".join(f"{URSACHEN[n]} {w.punkte(teil)}" for n, teil in vergleich.ursachen.items())
    ursachen = f" By cause: {teile}." if gepaart.verbessert or gepaart.verschlechtert else ""
    yield Absatz(f"{gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse.{ursachen}")
    yield Absatz(_rauschen(vergleich, gepaart))
    besser, schlechter = len(vergleich.belegt_besser), len(vergleich.belegt_schlechter)
    if besser or schlechter:
        yield Absatz(f"Single cases beyond noise: {besser:,} better, {schlechter:,} worse.")


def _lieferung(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Block]:
    if not vergleich.geliefert:
        return
    davor, danach = (lauf.hinweise.get("nur_im_text", 0) for lauf in (alt, neu))
    text = f"Answers whose calls came only as text: {davor:,} -> {danach:,}."
    if gepaart := vergleich.geliefert.gepaart:
        text += (
            f" As delivered to an application, the change is {w.punkte(gepaart.aenderung)} points:"
            f" {gepaart.verbessert:,} better, {gepaart.verschlechtert:,} worse."
        )
    ursache = " Cause: the server, whose tool-call parser missed them."
    yield Absatz(text + ursache, "schlecht" if vergleich.durch_server else "normal")


def schlagzeile(alt: Laufbericht, neu: Laufbericht, vergleich: Vergleich) -> Iterator[Block]:
    titel = f"{vergleich.alt} -> {vergleich.neu}"
    for nachgeholt in vergleich.nachgeholt:
        art = "cut" if nachgeholt.befund == "abgeschnitten" else nachgeholt.befund
        anteil = w.von(nachgeholt.gelungen, nachgeholt.gesendet)
        satz = f"{titel}: {anteil} {art} answers now succeed"
        if nachgeholt.ohne_soll:
            satz += f". Whole, but without a soll of their own: {nachgeholt.ohne_soll:,}"
        yield Absatz(satz, "stark")
    if not vergleich.nachgeholt:
        staende = " -> ".join(w.von(lauf.gelungen, lauf.bewertet) for lauf in (alt, neu))
        quoten = f"{staende} gelungen ({w.prozent(alt.quote)} -> {w.prozent(neu.quote)})"
        yield Absatz(f"{titel}: {quoten if alt.bewertet or neu.bewertet else 'no soll'}", "stark")
    yield from (*fehlende_runden(alt), *fehlende_runden(neu))
    if alt.anfragefehler or neu.anfragefehler:
        yield Absatz(
            f"Request errors: {alt.anfragefehler:,} -> {neu.anfragefehler:,}. They lower these "
            "rates and stay out of the change.",
            "schlecht",
        )
    if vergleich.gepaart:
        yield from _paarsaetze(vergleich, vergleich.gepaart)
    else:
        yield Absatz("No case has the same question, an answer and a soll in both runs.")
    yield from _lieferung(alt, neu, vergleich)
    if paar := vergleich.aufwand:
        faelle = w.anzahl(paar.faelle, "shared case")
        yield Absatz(f"Mean per round, over {faelle}: {w.aufwand(paar.alt, paar.neu)}.")
