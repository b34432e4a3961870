"""How the new run acts differently, and how cases that were made from a run have changed."""

from collections.abc import Iterator

from analyse.auswertung.verhalten.ergebnis import Merkmalswechsel, Verhaltenstest, WieZuvor
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Ansicht, Block, Eintrag, Titel
from analyse.darstellung.sprache import FACHLICH, Sprache
from analyse.urteil.merkmale import Merkmalsart as Art

_IN_RUNDEN = {
    Art.ANFRAGEFEHLER: "a request error",
    Art.OHNE_ERGEBNIS: "an unfinished round",
    Art.KAPUTTE_ARGUMENTE: "broken arguments",
    Art.FORMATFEHLER: "a broken call in the text",
    Art.ABGESCHNITTEN: "an answer cut at the token limit",
    Art.GEFILTERT: "a filtered answer",
    Art.KEINE_ANTWORT: "an empty answer",
    Art.NUR_IM_TEXT: "a call that came only as text",
    Art.AUFGELEGT: "an answer that was not waited for",
    Art.UNBEKANNTES_WERKZEUG: "a call of a tool that is not offered",
    Art.SCHEMA_VERLETZT: "arguments off their schema",
    Art.WERKZEUG: "a call of {name}",
    Art.ARGUMENT: "the argument {name}",
    Art.WERT: "{inhalt:!a certain value of }{name}",
    Art.FEHLSCHLAG: "a failed call{name:? of }{name}",
    Art.WIEDERHOLUNG: "a repeated call with the same result",
    Art.PARALLEL: "several calls at once",
    Art.OHNE_AUFRUF: "no call",
    Art.EINZELGAENGER: "calls that no other round of the case made",
    Art.WORT: '{inhalt:!certain words}{inhalt:?"}{name}{inhalt:?"} in the last answer',
}
_WORTLAUTE = {
    art: f"{was} in {{alt}} {{->}} {{neu}} of rounds" for art, was in _IN_RUNDEN.items()
} | {
    Art.AUFRUFE: "{alt} {->} {neu} calls per round",
    Art.ZUEGE: "{alt} {->} {neu} steps per round",
    Art.ABWEICHUNG: "other calls: a case's rounds agree {alt} within runs, {neu} across",
    Art.ABLAUF: "other steps: a case's rounds agree {alt} within runs, {neu} across",
    Art.WORTLAUT: "other last words: a case's rounds agree {alt} within runs, {neu} across",
}
_MAX_NAME = 70


def _anteil(anteil: float) -> str:
    return w.prozent(anteil).replace(".0 ", " ")


def merkmalstext(merkmal: Merkmalswechsel, sprache: Sprache = FACHLICH) -> str:
    name, zahl = merkmal.name, w.menge if merkmal.art in (Art.AUFRUFE, Art.ZUEGE) else _anteil
    return sprache(
        _WORTLAUTE[merkmal.art],
        name=name if len(name) <= _MAX_NAME else f"{name[:_MAX_NAME]}...",
        inhalt=name != merkmal.ort,
        alt=zahl(merkmal.alt),
        neu=zahl(merkmal.neu),
    )


def befund(test: Verhaltenstest) -> str:
    """It never says that the runs are equal."""
    faelle = w.anzahl(test.faelle, "case")
    if test.signifikant:
        satz = f"Acts differently (p {w.p_wert(test.p_wert, '= ')})"
        return satz if test.gepaart else f"{satz}, but the tasks differ too and may be the cause"
    if test.zu_wenige:
        return f"Too few rounds to tell a change in behaviour from noise, on {faelle}"
    andere = "" if test.gepaart else " with different tasks, which may cause or hide one"
    return f"No change in behaviour beyond noise, on {faelle}{andere}"


def mit_erstem_merkmal(test: Verhaltenstest) -> str:
    return ": ".join([befund(test), *map(merkmalstext, test.merkmale[:1])])


def _eintrag(merkmal: Merkmalswechsel, ansicht: Ansicht) -> Eintrag:
    kopf = f"{merkmalstext(merkmal)} (p {w.p_wert(merkmal.p_wert, '= ')})"
    if ansicht.knapp and merkmal.faelle[2:]:
        faelle = f"{len(merkmal.faelle):,} cases, such as {ansicht.name(merkmal.faelle[0])}"
    else:
        faelle = w.namen(merkmal.faelle, ansicht)
    return Eintrag(kopf, (faelle,) if faelle else ())


def merkmale(test: Verhaltenstest | None, ansicht: Ansicht) -> Iterator[Block]:
    if test and test.merkmale:
        gezeigt = ansicht.gezeigt and max(ansicht.gezeigt, 2)
        yield Titel(befund(test))
        yield from (_eintrag(merkmal, ansicht) for merkmal in test.merkmale[:gezeigt])
        yield from w.weitere(len(test.merkmale), gezeigt, "finding")


def geaenderte(zuvor: WieZuvor) -> str:
    faelle = (
        f"{w.von(len(zuvor.geaenderte), zuvor.faelle)} cases made from {' or '.join(zuvor.laeufe)}"
    )
    if not zuvor.geaenderte:
        return f"{faelle} changed"
    if zuvor.p_wert is None:
        return f"{faelle} changed; too few rounds to test"
    rauschen = "beyond noise" if zuvor.signifikant else "within noise"
    return f"{faelle} changed, {rauschen} (p {w.p_wert(zuvor.p_wert, '= ')})"


def zur_herkunft(zuvor: WieZuvor) -> str:
    satz = 'Such cases say "as before", not "right", so their rates get no test.'
    if zuvor.geaenderte and zuvor.p_wert is None:
        satz += " With so few rounds a change cannot be told from noise: record two or more rounds"
        satz += " per case, and four if there are only one or two cases."
    return satz
