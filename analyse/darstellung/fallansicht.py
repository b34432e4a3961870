"""The document of `zeige`: a conversation as a transcript, and any other round answer by answer."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest

from analyse.auswertung.fallansicht import Austausch, Fallansicht, Rundenansicht
from analyse.auswertung.leseform import benannt, ergebnisform
from analyse.auswertung.transkript import Aufrufansicht, Schrittansicht, alle_aufrufe
from analyse.begriffe import ZERBROCHEN, Hinweis
from analyse.darstellung import wortlaut as w
from analyse.darstellung.bloecke import Absatz, Ansicht, Block, Einschub, Eintrag, Roh, Titel
from analyse.darstellung.einzelfall import ausgaben, eckdaten, kurze_gruende, soll_und_ist
from analyse.darstellung.faltung import BEIWERK, HAUPTSACHE, gefaltet
from analyse.erwartung.erfolg import GELUNGEN, Rundenausgang
from analyse.erwartung.wertdiff import werttext
from analyse.jsonwerte import als_text

_UEBERSCHAUBAR = 3  # steps
_ARGUMENT = re.compile(r"(?=\n  \S)")  # where `benannt` starts one


def _kurz(text: str, zeilen: int, ansicht: Ansicht) -> str:
    return text if ansicht.alle else gefaltet(text, zeilen)


def _anfrage(
    austausch: Austausch, davor: Austausch | None, mittendrin: bool, ansicht: Ansicht
) -> Iterator[Block]:
    """What is the same as in its agent's exchange before is not repeated."""
    if austausch.parameter and not (davor and davor.parameter == austausch.parameter):
        yield Roh("Parameters", als_text(austausch.parameter))
    if austausch.werkzeuge and not (davor and davor.werkzeuge == austausch.werkzeuge):
        yield Roh("Tools", ", ".join(austausch.werkzeuge))
    if austausch.auftakt and not (davor and davor.auftakt == austausch.auftakt):
        # Its first and last lines need not show what is new.
        titel, zeilen = (
            ("A new system prompt", HAUPTSACHE) if mittendrin else ("System prompt", BEIWERK)
        )
        yield Roh(titel, _kurz(austausch.auftakt, zeilen, ansicht))


def _koerper(austausch: Austausch) -> Iterator[Block]:
    for titel, koerper in (
        ("Request body", austausch.anfrage),
        ("Response body", austausch.antwort),
    ):
        if isinstance(koerper, str):
            yield Roh(titel, koerper)
        elif koerper is not None:
            yield Roh(titel, json.dumps(koerper, ensure_ascii=False, indent=2))


def _ist_delegiert(schritt: Schrittansicht) -> bool:
    return schritt.unter is not None and schritt.unter.von is not None


def _ist_ersetzt(schritt: Schrittansicht) -> bool:
    return schritt.unter is not None and schritt.unter.ersetzt


def _ist_fehlschlag(aufruf: Aufrufansicht) -> bool:
    return aufruf.gescheitert or aufruf.ungezaehlt == "fehlschlag"


def _ergebnis(aufruf: Aufrufansicht | None, ergebnis: object, ansicht: Ansicht) -> Roh:
    text = ergebnisform(ergebnis if isinstance(ergebnis, str) else als_text(ergebnis))
    if aufruf and aufruf.gescheitert:
        return Roh("Tool result, failed", _kurz(text, HAUPTSACHE, ansicht), "schlecht")
    zeilen = HAUPTSACHE if aufruf and _ist_fehlschlag(aufruf) else BEIWERK
    return Roh("Tool result", _kurz(text or "(empty)", zeilen, ansicht))


def _denken(titel: str, schritt: Schrittansicht, ansicht: Ansicht) -> Iterator[Block]:
    """It is whole where the answer's fault may lie in it."""
    ganz = schritt.befund in ZERBROCHEN or Hinweis.AUFRUF_IM_DENKEN in schritt.hinweise
    if schritt.denken:
        yield Roh(titel, schritt.denken if ganz else _kurz(schritt.denken, BEIWERK, ansicht))


def _aufruf(name: str, aufruf: Aufrufansicht, ansicht: Ansicht) -> Roh:
    vermerke = ["forbidden"] if aufruf.verboten else []
    if aufruf.ungezaehlt:
        grund = " ".join(aufruf.beiseite) or "its answer is broken or has another run's history"
        vermerke = [f"not counted: {grund}"]
    titel = ", ".join([f"{name}, call", *vermerke])
    if aufruf.arguments is None:
        return Roh(titel, f"{aufruf.name} (unreadable)", "schlecht")
    text = benannt(aufruf.name, aufruf.arguments)
    if aufruf.verboten or aufruf.unterschiede:
        return Roh(titel, text, "schlecht")
    # One by one, so that a long argument hides no other.
    return Roh(
        titel, "".join(_kurz(teil, HAUPTSACHE, ansicht) for teil in _ARGUMENT.split(text)), "stark"
    )


def _gesagtes(
    name: str, austausch: Austausch, schritt: Schrittansicht, ansicht: Ansicht
) -> Iterator[Block]:
    e, wer = austausch.einzelheit, "Task" if _ist_delegiert(schritt) else "User"
    yield from (Roh(wer, _kurz(frage, HAUPTSACHE, ansicht)) for frage in schritt.fragen)
    yield from _denken(f"{name}, reasoning", schritt, ansicht)
    if e.befund in ZERBROCHEN and e.inhalt:
        yield Absatz(f"{name} is {e.befund}. Line {austausch.zeile}: {eckdaten(e)}", "schlecht")
        yield from ausgaben(e.inhalt)
    elif schritt.worte or not schritt.aufrufe:
        yield Roh(f"{name}, model", schritt.worte or "(empty)")
    if gruende := kurze_gruende(e, ganz=True):
        yield Eintrag("What is wrong", tuple(gruende))
    if e.hinweise and e.befund not in ZERBROCHEN:
        yield Absatz(f"Hints on {name.lower()}: {' '.join(e.hinweise)}", "leise")


class _Agent:
    """The steps of one agent in a round. Of those that a filter hides, only sub-agents show."""

    def __init__(
        self,
        austausche: dict[object, Austausch],
        ansicht: Ansicht,
        davor: Austausch | None = None,
    ) -> None:
        self._austausche, self._ansicht, self.davor = austausche, ansicht, davor

    def _unteragent(self, aufruf: Aufrufansicht) -> Iterator[Block]:
        agent = _Agent(self._austausche, self._ansicht)
        if bloecke := list(agent.schritte(aufruf.unteragent)):
            yield Einschub(bloecke)

    def _antwort(self, austausch: Austausch, schritt: Schrittansicht) -> Iterator[Block]:
        e, gespeichert = austausch.einzelheit, austausch.ergebnisse or []
        if e.inhalt:
            if e.inhalt.frage:
                yield Roh("Question", _kurz(e.inhalt.frage, HAUPTSACHE, self._ansicht))
            yield from _denken("Reasoning", schritt, self._ansicht)
            yield from ausgaben(e.inhalt)
            yield from soll_und_ist(e.inhalt)
        if gruende := kurze_gruende(e, ganz=True):
            yield Eintrag("What is wrong (soll -> ist)", tuple(gruende))
        ergebnisse = gespeichert if isinstance(gespeichert, list) else [gespeichert]
        for aufruf, ergebnis in zip_longest(schritt.aufrufe, ergebnisse):
            yield from self._unteragent(aufruf) if aufruf else ()
            if aufruf and ergebnis is None:
                ergebnis = aufruf.ergebnis
            if ergebnis is not None:
                yield _ergebnis(aufruf, ergebnis, self._ansicht)

    def _im_gespraech(
        self, name: str, austausch: Austausch, schritt: Schrittansicht
    ) -> Iterator[Block]:
        yield from _gesagtes(name, austausch, schritt, self._ansicht)
        for aufruf in schritt.aufrufe:
            yield _aufruf(name, aufruf, self._ansicht)
            yield from self._unteragent(aufruf)
            ergebnis = "(none recorded)" if aufruf.ergebnis is None else aufruf.ergebnis
            yield _ergebnis(aufruf, ergebnis, self._ansicht)

    def schritte(
        self, schritte: list[Schrittansicht], titel: str | None = None, dialog: bool = False
    ) -> Iterator[Block]:
        """With a `titel`, each answer stands by itself under that."""
        for nummer, schritt in enumerate(schritte):
            if not (austausch := self._austausche.get((schritt.zug, schritt.unter))):
                yield from (b for aufruf in schritt.aufrufe for b in self._unteragent(aufruf))
                continue
            name = f"Step {schritt.zug}"
            if _ist_delegiert(schritt):
                fruehere = (s for s in schritte[:nummer] if _ist_delegiert(s))
                name = f"Sub-agent's step {sum(not _ist_ersetzt(s) for s in fruehere)}"
            name += " (an attempt that was made again)" if _ist_ersetzt(schritt) else ""
            if titel:
                zusatz = f", {name.lower()}" if dialog or schritt.unter else ""
                yield Titel(f"{titel}{zusatz}: {schritt.befund}")
                yield Absatz(f"Line {austausch.zeile}: {eckdaten(austausch.einzelheit)}")
            mittendrin = nummer > 0 and schritt.auftakt is not None
            yield from _anfrage(austausch, self.davor, mittendrin, self._ansicht)
            if titel:
                yield from self._antwort(austausch, schritt)
            else:
                yield from self._im_gespraech(name, austausch, schritt)
            yield from _koerper(austausch) if self._ansicht.mit_koerpern else ()
            self.davor = austausch


def _nebenanfrage(austausch: Austausch, ansicht: Ansicht) -> Iterator[Block]:
    e = austausch.einzelheit
    texte = {"asked": e.inhalt.frage, "answered": e.inhalt.roh_inhalt} if e.inhalt else {}
    yield Eintrag(
        f"Side request after step {e.zug}, not judged. Line {austausch.zeile}: {eckdaten(e)}",
        tuple(f"{was}: {werttext(text)}" for was, text in texte.items() if text),
    )
    yield from _koerper(austausch) if ansicht.mit_koerpern else ()


def _ausgang(ausgang: Rundenausgang) -> str:
    if ausgang.gelungen is None:
        return "Its log lacks its outcome."
    wert = als_text(ausgang.wert).removesuffix(".0")
    feld = "" if ausgang.erfolg == GELUNGEN else f" ({ausgang.erfolg}: {wert})"
    return f"Its log's own outcome is {'a success' if ausgang.gelungen else 'a failure'}{feld}."


def _fehlschlaege(runde: Rundenansicht) -> Iterator[Block]:
    """In a long conversation they are far down, so its head names them."""
    orte = [
        f"{schritt.zug} ({', '.join(dict.fromkeys(namen))})"
        for schritt in runde.zuege
        if (namen := [aufruf.name for aufruf in alle_aufrufe([schritt]) if _ist_fehlschlag(aufruf)])
    ]
    if orte and len(runde.zuege) > _UEBERSCHAUBAR:
        yield Absatz(f"Steps with a failed call: {', '.join(orte)}.", "schlecht")


def _ziel(runde: Rundenansicht) -> Iterator[Block]:
    if runde.ziel:
        felder = (
            benannt(f"{name}:", wert) for name, wert in runde.ziel.items() if wert is not False
        )
        yield Roh("Expected of the round", "\n".join(felder))
    if runde.unterschiede:
        gruende = tuple(unterschied.als_text(ganz=True) for unterschied in runde.unterschiede)
        yield Eintrag(f"What is wrong with the round (soll -> ist): {runde.befund}", gruende)


def _in_runde(austausche: list[Austausch], runde: Rundenansicht) -> Iterator[Austausch]:
    gesucht = runde.lauf, runde.runde
    return (a for a in austausche if (a.einzelheit.lauf, a.einzelheit.runde) == gesucht)


def dokument(fall: Fallansicht, ansicht: Ansicht) -> Iterator[Block]:
    dialog = any(austausch.einzelheit.zug for austausch in fall.austausche)
    stufe = fall.austausche[0].stufe
    name = ansicht.name(fall.fall) + (f" ({stufe})" if stufe else "")
    davor = None
    for runde in fall.runden:
        titel = f"{name} in {runde.lauf}, round {runde.runde}"
        if runde.gespraech:
            yield Titel(f"{titel}: {runde.befund}")
            yield Absatz(
                "; ".join([w.aufwand(runde.aufwand), *(f"hint: {h}" for h in runde.hinweise)])
            )
        yield from [Absatz(_ausgang(runde.ausgang))] if runde.ausgang else ()
        yield from _fehlschlaege(runde) if runde.gespraech else ()
        austausche = _in_runde(fall.austausche, runde)
        agent = _Agent({(a.einzelheit.zug, a.unter): a for a in austausche}, ansicht, davor)
        yield from agent.schritte(runde.zuege, None if runde.gespraech else titel, dialog)
        davor = agent.davor
        for austausch in _in_runde(fall.nebenanfragen, runde):
            yield from _nebenanfrage(austausch, ansicht)
        yield from _ziel(runde)
    if fall.regeln or fall.fall in ansicht.namen:
        yield Titel("Notes")
        yield from [Absatz(f"The case's id is {fall.fall}.")] if fall.fall in ansicht.namen else ()
    for lauf, wirkungen in fall.regeln.items():
        yield from w.regelsatz(lauf, wirkungen)
