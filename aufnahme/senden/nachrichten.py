"""The requests of `lauf`, and how an answer and its tool results go back to the model."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from analyse.jsonwerte import als_text
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.anfrage import ERGEBNISMARKE, WERKZEUGABSCHNITT
from analyse.schnittstellen.modellzug import Nachricht, aufruf_in_chatform, modellzug, ohne_aufrufe
from analyse.urteil.bewertung import Bewertung

_ANLEITUNG = (
    "To call a tool, write this and nothing else, once per call:\n"
    '<tool_call>{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}</tool_call>'
)


class Vorlage(Struct, frozen=True):
    """What all requests of a run share. `parameter` includes the model."""

    parameter: dict[str, Any]
    werkzeuge: Werkzeuge
    auftakt: str | None
    im_prompt: bool

    def _systemtext(self) -> str | None:
        if not self.im_prompt:
            return self.auftakt
        schemata = "\n".join(map(als_text, self.werkzeuge.funktionen.values()))
        abschnitt = f"{WERKZEUGABSCHNITT}{schemata}\n\n{_ANLEITUNG}"
        return f"{self.auftakt}\n\n{abschnitt}" if self.auftakt else abschnitt

    def anfrage(self, verlauf: list[Nachricht]) -> dict[str, Any]:
        system = [{"role": "system", "content": text}] if (text := self._systemtext()) else []
        werkzeuge = {} if self.im_prompt else {"tools": self.werkzeuge.in_chatform()}
        return {**self.parameter, "messages": [*system, *verlauf], **werkzeuge}

    def rueckmeldung(
        self, bewertung: Bewertung, ergebnisse: Sequence[str | None]
    ) -> list[Nachricht]:
        """The model's turn, and the results of its calls."""
        zug, aufrufe = (
            modellzug(str(bewertung.zeile.antwort), bewertung.antwort),
            bewertung.urteil.ist,
        )
        if not aufrufe:
            return [zug]
        if self.im_prompt:
            bloecke = "\n".join(f"{ERGEBNISMARKE}\n{e}\n</tool_response>" for e in ergebnisse)
            zug = ohne_aufrufe(zug) | {"content": zug["content"] or ""}
            return [zug, {"role": "user", "content": bloecke}]
        if "tool_calls" not in zug:
            # A result needs a native call to answer, which then must not stay in the text too.
            native = [aufruf_in_chatform(aufruf.name, aufruf.arguments) for aufruf in aufrufe]
            zug |= {"content": "", "tool_calls": native}
        nachrichten = [zug]
        for nummer, (aufruf, ergebnis) in enumerate(
            zip(zug["tool_calls"], ergebnisse, strict=True)
        ):
            # Nine letters and digits, as Mistral's template demands.
            aufruf["id"] = aufruf.get("id") or f"z{bewertung.zeile.zug:03}a{nummer:04}"
            nachrichten.append({"role": "tool", "tool_call_id": aufruf["id"], "content": ergebnis})
        return nachrichten
