"""The requests of `lauf`, and how an answer and its tool results go back to the model."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from analyse.begriffe import Aufruf
from analyse.jsonwerte import als_text
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.schnittstellen.bausteine import ERGEBNISMARKE
from analyse.schnittstellen.schnittstelle import WERKZEUGABSCHNITT
from analyse.schnittstellen.senden.modellzug import Chatnachricht, aufruf_in_chatform, ohne_aufrufe

# OpenAI's rule. MCP allows more, and so do most local servers.
_WERKZEUGNAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_ANLEITUNG = (
    "To call a tool, write this and nothing else, once per call:\n"
    '<tool_call>{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}</tool_call>'
)


def chatparameter(
    modell: str,
    temperatur: float | None,
    seed: int | None,
    max_tokens: int | None,
    max_completion_tokens: int | None,
    strom: bool,
) -> dict[str, Any]:
    """None stands for what is not sent."""
    return {
        "model": modell,
        "temperature": temperatur,
        "seed": seed,
        "max_tokens": max_tokens,
        "max_completion_tokens": max_completion_tokens,
        **({"stream": True, "stream_options": {"include_usage": True}} if strom else {}),
    }


def nutzerzug(frage: str | None) -> list[Chatnachricht]:
    return [{"role": "user", "content": frage}] if frage else []


def werkzeugabschnitt(werkzeuge: Werkzeuge) -> str:
    schemata = "\n".join(map(als_text, werkzeuge.funktionen.values()))
    return f"{WERKZEUGABSCHNITT}{schemata}\n\n{_ANLEITUNG}"


class Anfragemuster(Struct, frozen=True):
    """What all requests of a case share. `parameter` includes the model."""

    parameter: dict[str, Any]
    werkzeuge: Werkzeuge
    auftakt: str | None
    im_prompt: bool

    def warnungen(self) -> list[str]:
        """No refusal, since local servers take these names."""
        namen = [name for name in self.werkzeuge.funktionen if not _WERKZEUGNAME.fullmatch(name)]
        if self.im_prompt or not namen:
            return []
        return [
            f"Chat Completions forbids these tool names: {', '.join(namen)}. Hosted services "
            "refuse every request that offers them. Rename them (at most 64 letters, digits, _ "
            "and -), leave them out of a --werkzeuge file, or pass --werkzeuge-im-prompt."
        ]

    def _systemtext(self) -> str | None:
        if not self.im_prompt:
            return self.auftakt
        abschnitt = werkzeugabschnitt(self.werkzeuge)
        return f"{self.auftakt}\n\n{abschnitt}" if self.auftakt else abschnitt

    def anfrage(self, verlauf: list[Chatnachricht]) -> dict[str, Any]:
        system = [{"role": "system", "content": text}] if (text := self._systemtext()) else []
        werkzeuge = {} if self.im_prompt else {"tools": self.werkzeuge.in_chatform()}
        return {**self.parameter, "messages": [*system, *verlauf], **werkzeuge}

    def rueckmeldung(
        self,
        zug: Chatnachricht,
        aufrufe: Sequence[Aufruf],
        schritt: int,
        ergebnisse: Sequence[str | None],
    ) -> list[Chatnachricht]:
        """The model's turn, and the results of its calls."""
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
            aufruf["id"] = aufruf.get("id") or f"z{schritt:03}a{nummer:04}"
            nachrichten.append({"role": "tool", "tool_call_id": aufruf["id"], "content": ergebnis})
        return nachrichten
