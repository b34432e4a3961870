"""The requests of `lauf`, and how an answer and its tool results go back to the model."""

import re
from collections.abc import Sequence

from msgspec import Struct

from analyse.begriffe import Antwort, Aufruf, Sendeart, Werkzeugergebnis
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import als_text
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.bausteine import ERGEBNISMARKE
from analyse.schnittstellen.schnittstelle import WERKZEUGABSCHNITT, Koerper
from analyse.schnittstellen.senden import anthropic, chat, responses
from analyse.schnittstellen.senden.sendeform import Ausgefuehrt, Sendeform
from analyse.schnittstellen.senden.systemtexte import mit_systemtexten

SENDEFORMEN = {
    Sendeart.CHAT: chat.SENDEFORM,
    Sendeart.RESPONSES: responses.SENDEFORM,
    Sendeart.ANTHROPIC: anthropic.SENDEFORM,
}

# OpenAI's rule. MCP allows more, and so do most local servers.
_WERKZEUGNAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ANLEITUNG = (
    "To call a tool, write this and nothing else, once per call:\n"
    '<tool_call>{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}</tool_call>'
)


def sendeart_bei(pfad: str) -> Sendeart | None:
    return next((art for art, form in SENDEFORMEN.items() if pfad.endswith(form.pfad)), None)


def parameter_fuer(form: Sendeform, strom: bool, **optionen: float | None) -> Koerper:
    """An option is sent only if it is given."""
    gegebene = {name: wert for name, wert in optionen.items() if wert is not None}
    for name in gegebene.keys() - form.felder.keys():
        raise Eingabefehler(
            f"{form.schnittstelle.name} has no `{name}`; if your server has, pass it as --extra"
        )
    felder = {form.felder[name]: wert for name, wert in gegebene.items()}
    return felder | ({"stream": True, **form.im_strom} if strom else {})


def nutzerzug(frage: str | None) -> list[Koerper]:
    return [{"role": "user", "content": frage}] if frage else []


def werkzeugabschnitt(werkzeuge: Werkzeuge) -> str:
    schemata = "\n".join(map(als_text, werkzeuge.funktionen.values()))
    return f"{WERKZEUGABSCHNITT}{schemata}\n\n{_ANLEITUNG}"


def _ausgefuehrte(
    zug: str, aufrufe: Sequence[Aufruf], ergebnisse: Sequence[Werkzeugergebnis]
) -> list[Ausgefuehrt]:
    # Nine letters and digits, as Mistral's template demands.
    kennungen = (f"{zug}a{nummer:04}" for nummer in range(len(aufrufe)))
    return list(map(Ausgefuehrt, aufrufe, ergebnisse, kennungen))


class Anfragemuster(Struct, frozen=True):
    """What all requests of a case share. `parameter` includes the model.

    From a recorded request it may also have the system prompt and the tools, as they were sent.
    """

    form: Sendeform
    parameter: Koerper
    werkzeuge: Werkzeuge
    auftakt: str | None
    im_prompt: bool

    def warnungen(self) -> list[str]:
        """No refusal, since local servers take these names."""
        namen = [name for name in self.werkzeuge.funktionen if not _WERKZEUGNAME.fullmatch(name)]
        if self.im_prompt or not namen:
            return []
        return [
            f"Hosted services forbid these tool names, and refuse every request that offers them: "
            f"{', '.join(namen)}. Rename them (at most 64 letters, digits, _ and -), "
            "leave them out of a --werkzeuge file, or pass --werkzeuge-im-prompt."
        ]

    @property
    def _als_text(self) -> bool:
        return self.im_prompt or not self.werkzeuge.funktionen

    def _systemtext(self) -> str | None:
        if not self.im_prompt:
            return self.auftakt
        abschnitt = werkzeugabschnitt(self.werkzeuge)
        return f"{self.auftakt}\n\n{abschnitt}" if self.auftakt else abschnitt

    def anfrage(self, verlauf: list[Koerper]) -> Koerper:
        schnittstelle = self.form.schnittstelle
        feld = schnittstelle.gespraech[0]
        anfrage = self.parameter | {feld: [*self.parameter.get(feld, ()), *verlauf]}
        if text := self._systemtext():
            anfrage = schnittstelle.mit_auftakt(anfrage, text)
        elif text is not None:
            anfrage = mit_systemtexten(anfrage, lambda _: text)
        werkzeuge = list(map(schnittstelle.werkzeug, self.werkzeuge.funktionen.values()))
        return anfrage if self._als_text or anfrage.get("tools") else anfrage | {"tools": werkzeuge}

    def rueckmeldung(
        self,
        koerper: str,
        antwort: Antwort,
        schritt: int,
        aufrufe: Sequence[Aufruf],
        ergebnisse: Sequence[Werkzeugergebnis],
    ) -> list[Koerper]:
        """The model's turn, and the results of its calls in the way in which those were offered."""
        zug = self.form.zug(koerper, antwort)
        if not aufrufe:
            return zug
        if self._als_text and not antwort.aufrufe:
            bloecke = (f"{ERGEBNISMARKE}\n{e.text}\n</tool_response>" for e in ergebnisse)
            return zug + nutzerzug("\n".join(bloecke))
        return self.form.mit_ergebnissen(zug, _ausgefuehrte(f"z{schritt:03}", aufrufe, ergebnisse))

    def fruehere_aufrufe(
        self, stelle: int, aufrufe: Sequence[Aufruf], ergebnisse: Sequence[Werkzeugergebnis]
    ) -> list[Koerper]:
        """A turn of calls from another interface's history, with their results."""
        zug, alle = (
            {"role": "assistant", "content": []},
            _ausgefuehrte(f"v{stelle:03}", aufrufe, ergebnisse),
        )
        return self.form.mit_ergebnissen([zug], alle) if alle else []
