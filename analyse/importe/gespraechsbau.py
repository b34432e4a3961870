"""Takes an agent's messages in order, and gives each answer as a step with its results."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Fortgang, Nachricht, Rolle, Verbrauch, Werkzeugergebnis
from analyse.importe.funde import Gespraechsschritt, Wegmarke
from analyse.importe.nachbau import aufrufliste, chataufruf, chatergebnis, ergebnisfelder
from analyse.runden.runde import ordne_zu
from analyse.runden.schritt import Ergebnis, Versuch
from analyse.schnittstellen.bausteine import als_objekt
from analyse.schnittstellen.verbrauch import geschaetzte_kosten, tokens

# An agent that crashed has an outcome too, and skipping it would raise the rate.
OHNE_ANTWORT = "the model never answered"


class _Antwort(Struct):
    nachricht: Nachricht
    werte: dict[str, Any]
    stelle: int  # among its agent's messages
    ergebnisse: list[Ergebnis] = []

    def felder(self, mit_flaggen: bool) -> dict[str, Any]:
        nachricht = self.nachricht
        versuche = [Versuch(str(aufruf.name), None, aufruf.id) for aufruf in nachricht.aufrufe]
        ergebnisse = ordne_zu(versuche, self.ergebnisse) if versuche else self.ergebnisse
        return {
            "roh_inhalt": nachricht.text,
            "denken": nachricht.denken or None,
            "aufrufe": aufrufliste(nachricht.aufrufe),
            "anbieteraufrufe": aufrufliste(nachricht.anbieteraufrufe) or None,
            **ergebnisfelder(ergebnisse, mit_flaggen),
            **self.werte,
        }


def vereint(*teile: Nachricht) -> Nachricht:
    """An answer that its log has in pieces."""
    return Nachricht(
        Rolle.MODELL,
        "\n".join(teil.text for teil in teile if teil.text),
        tuple(aufruf for teil in teile for aufruf in teil.aufrufe),
        denken="\n".join(teil.denken for teil in teile if teil.denken),
        anbieteraufrufe=tuple(aufruf for teil in teile for aufruf in teil.anbieteraufrufe),
    )


def _in_chatform(nachricht: Nachricht) -> dict[str, Any]:
    eintrag: dict[str, Any] = {"role": "assistant", "content": nachricht.text}
    if nachricht.denken:
        eintrag["reasoning_content"] = nachricht.denken
    if nachricht.aufrufe:
        eintrag["tool_calls"] = [chataufruf(a.id, a.name, a.arguments) for a in nachricht.aufrufe]
    return eintrag


class Gespraechsbau:
    """What concerns a whole round is taken from its own agent, and not from a sub-agent."""

    def __init__(self) -> None:
        self.werte: dict[str, Any] = {}  # of all steps
        self.gesamt = Verbrauch()  # as its log states it of the whole
        self.sitzung: str | None = None  # its id
        self.wegmarken: list[Wegmarke] = []
        self.geheime: list[str] = []
        self.beilagen: list[str] = []
        self.fortgang = Fortgang.BEENDET
        self.mit_flaggen = True  # its log tells which calls failed
        self.unteragenten: list[Gespraechsbau] = []  # at any depth
        self.aufruf: str | None = None  # the id of the call that started it, if its log says
        self.frage: str | None = None  # its first
        self.nachrichten: list[dict[str, Any]] = []
        self.eingeschobene: list[int] = []  # the places of those that are not the user's
        self._antworten: list[_Antwort] = []
        self._nach_aufruf: dict[str | None, _Antwort] = {}
        self._gefragt = 0  # messages of the user since the last answer
        self._einschuebe: list[str] = []

    @property
    def letzte(self) -> dict[str, Any]:
        """The fields that its last answer was given."""
        return self._antworten[-1].werte if self._antworten else {}

    @property
    def hat_antworten(self) -> bool:
        return bool(self._antworten)

    def nimm(self, nachricht: Nachricht, eintrag: dict[str, Any], **werte: Any) -> None:
        """A message that stays as `eintrag` in the histories. `werte` are an answer's fields."""
        if nachricht.rolle is Rolle.MODELL:
            self._antworten.append(antwort := _Antwort(nachricht, werte, len(self.nachrichten)))
            self._nach_aufruf |= {aufruf.id: antwort for aufruf in nachricht.aufrufe if aufruf.id}
        for e in nachricht.ergebnisse if self._antworten else ():
            antwort = self._nach_aufruf.get(e.id, self._antworten[-1])
            antwort.ergebnisse.append(Ergebnis(e.text, e.id, e.name, e.gescheitert))
        self.nachrichten.append(eintrag)

    def weise_an(self, text: str) -> None:
        """A part of the system prompt. Once the conversation is under way, it is a reminder."""
        if self.frage is not None or self._antworten:
            self.schiebe_ein(text)
        elif text:
            self.nachrichten.append({"role": "system", "content": text})

    def frage_nach(self, text: str) -> None:
        if text:
            self.frage, self._gefragt = self.frage or text, self._gefragt + 1
            self.nachrichten.append({"role": "user", "content": text})

    def nimm_zurueck(self, marke: str) -> None:
        """The user's last message, if it has this mark and no answer yet."""
        if self._gefragt and marke in self.nachrichten[-1]["content"]:
            text, self._gefragt = self.nachrichten.pop()["content"], self._gefragt - 1
            self.frage = None if self.frage is text else self.frage

    def schiebe_ein(self, text: str) -> None:
        """What the program itself tells the model. Beside a message of the user, it is left out."""
        self._einschuebe += [text] if text and self._antworten else ()

    def antworte(self, nachricht: Nachricht, **werte: Any) -> None:
        if self._antworten and (self._gefragt or self._einschuebe):
            werte["gefragt"] = self._gefragt
        for text in () if self._gefragt else self._einschuebe:
            self.eingeschobene.append(len(self.nachrichten))
            self.nachrichten.append({"role": "user", "content": text})
        self._gefragt, self._einschuebe = 0, []
        self.nimm(nachricht, _in_chatform(nachricht), **werte)

    def markiere(self, kennung: str, stand: Verbrauch | None = None) -> None:
        """Its last answer."""
        self.wegmarken.append(Wegmarke(kennung, len(self._antworten) - 1, stand))

    def liefere(self, ergebnis: Werkzeugergebnis) -> None:
        eintrag = chatergebnis(ergebnis.id, ergebnis.text, ergebnis.gescheitert)
        self.nimm(Nachricht(Rolle.WERKZEUG, ergebnisse=(ergebnis,)), eintrag)

    def scheitere(self, fehler: str, **werte: Any) -> None:
        """A request that got no answer."""
        werte |= {"fehler": fehler, "roh_inhalt": None, "aufrufe": None}
        self._antworten.append(_Antwort(Nachricht(Rolle.MODELL), werte, len(self.nachrichten)))

    def nimm_summen(self, summen: Any, ein: str, aus: str, cache: str, kosten: str) -> None:
        """Those of a converter, whose tokens may count an answer twice, and so only fill a gap."""
        if dollar := geschaetzte_kosten(als_objekt(summen).get(kosten)):
            self.gesamt = replace(self.gesamt, kosten=dollar)
        if tokens(summen, ein) and not any("tokens_ein" in a.werte for a in self._antworten):
            zahlen = tokens(summen, ein), tokens(summen, aus), tokens(summen, cache)
            self.gesamt = Verbrauch(*zahlen, kosten=self.gesamt.kosten)

    def schritte(self) -> list[Gespraechsschritt]:
        return [
            Gespraechsschritt(a.felder(self.mit_flaggen), range(a.stelle)) for a in self._antworten
        ]
