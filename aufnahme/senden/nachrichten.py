"""The requests of `lauf`, and how an answer and its tool results go back to the model."""

from typing import Any

from msgspec import Struct

from analyse.jsonwerte import als_text
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.anfrage import ERGEBNISMARKE, WERKZEUGABSCHNITT
from analyse.urteil.befund import NATIV
from analyse.urteil.bewertung import Bewertung

_ANLEITUNG = (
    "To call a tool, write this and nothing else, once per call:\n"
    '<tool_call>{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}</tool_call>'
)

Nachricht = dict[str, Any]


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

    def rueckmeldung(self, bewertung: Bewertung, ergebnisse: list[str]) -> list[Nachricht]:
        """The model's turn, and the results of its calls."""
        text, aufrufe = bewertung.antwort.text, bewertung.urteil.ist
        if not aufrufe:
            return [{"role": "assistant", "content": text}]
        if self.im_prompt:
            bloecke = "\n".join(f"{ERGEBNISMARKE}\n{e}\n</tool_response>" for e in ergebnisse)
            return [{"role": "assistant", "content": text}, {"role": "user", "content": bloecke}]
        native = _als_native(bewertung)
        # A call that came as text goes back as a native one, and so must not stay in the text.
        inhalt = text if bewertung.urteil.dialekt == NATIV else ""
        zug: Nachricht = {"role": "assistant", "content": inhalt, "tool_calls": native}
        return [
            zug,
            *(
                {"role": "tool", "tool_call_id": aufruf["id"], "content": ergebnis}
                for aufruf, ergebnis in zip(native, ergebnisse, strict=True)
            ),
        ]


def _als_native(bewertung: Bewertung) -> list[dict[str, Any]]:
    gesendet = [aufruf.id for aufruf in bewertung.antwort.aufrufe]
    return [
        {
            # Nine letters and digits, as Mistral's template demands.
            "id": (gesendet and gesendet[n]) or f"z{bewertung.zeile.zug:03}a{n:04}",
            "type": "function",
            "function": {"name": aufruf.name, "arguments": als_text(aufruf.arguments)},
        }
        for n, aufruf in enumerate(bewertung.urteil.ist)
    ]
