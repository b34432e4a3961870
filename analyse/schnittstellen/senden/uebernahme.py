"""A recorded request as the pattern and the history of a new conversation.

On its own interface it stays as it was. To another, only what all of them have carries over.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.begriffe import Sendeart
from analyse.jsonwerte import lade
from analyse.protokoll.platzhalter import GESCHWAERZT
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Anfrage
from analyse.schnittstellen.adressen import modell_in, modellpfad, ueblicher_pfad
from analyse.schnittstellen.lesen.anfrage import GRENZHUELLEN, GRENZPFADE, lies_anfrage, prompt_von
from analyse.schnittstellen.lesen.angebot import Werkzeugtausch
from analyse.schnittstellen.lesen.nachrichtenfolge import Nachrichtenfolge
from analyse.schnittstellen.schnittstelle import Koerper, ist_system
from analyse.schnittstellen.senden.abwandlung import mit_getippten
from analyse.schnittstellen.senden.muster import (
    SENDEFORMEN,
    Anfragemuster,
    parameter_fuer,
    sendeart_bei,
)
from analyse.schnittstellen.senden.sendeform import Sendeform

_IM_PROMPT = "--werkzeuge-im-prompt"
_ZU_WERKZEUGEN = ("tool_choice", "parallel_tool_calls")
_GRENZEN = {"tokengrenze", *(pfad[-1] for pfad in GRENZPFADE)}
_UEBERTRAGBAR = {"model", "temperature", "top_p", "stream", "stream_options", *_GRENZEN}
# All steps then share one value of their tools.
_gemerkt = lru_cache(maxsize=64)(lade)


def sendeart_von(anfrage: Anfrage) -> Sendeart | None:
    """None, if `lauf` does not speak its interface."""
    return sendeart_bei(modellpfad(anfrage.pfad or ueblicher_pfad(anfrage.werte())) or "")


def ist_woertlich(anfrage: Anfrage, form: Sendeform) -> bool:
    """Whether it can be sent in the shape that it has."""
    art = sendeart_von(anfrage) if anfrage.koerper else None
    return art is not None and SENDEFORMEN[art] is form


def _flach(parameter: Koerper) -> Iterator[tuple[str, Any]]:
    for name, wert in parameter.items():
        innere = wert if name in GRENZHUELLEN and isinstance(wert, dict) else {name: wert}
        yield from (("top_p" if n == "topP" else n, w) for n, w in innere.items() if w is not None)


def _woertliche(anfrage: Anfrage, parameter: Koerper, getippt: Anfragemuster) -> Koerper:
    """With the system prompt and the tools in the shape that they had."""
    schnittstelle, koerper = getippt.form.schnittstelle, anfrage.koerper
    # A log may keep its tools in any shape.
    mit_werkzeugen = anfrage.ist_echt and not getippt.im_prompt
    felder = [*schnittstelle.auftakt, *(["tools"] if mit_werkzeugen else ())]
    parameter |= {name: _gemerkt(bytes(koerper[name])) for name in felder if name in koerper}
    parameter[schnittstelle.gespraech[0]] = vorspann(anfrage)
    # The older `functions` go out as tools, and tools in the prompt have no settings.
    for name in ("function_call", *(_ZU_WERKZEUGEN if getippt.im_prompt else ())):
        parameter.pop(name, None)
    if not getippt.werkzeuge.funktionen:
        return parameter
    return Werkzeugtausch(schnittstelle, getippt.werkzeuge).wende_an(parameter) or parameter


class Uebernahme(Struct, frozen=True):
    """`getippt` has what the options give on an interface, which overrides the recorded."""

    getippt: Callable[[Sendeart], Anfragemuster]
    art: Sendeart | None  # if an option names it
    sonst: Werkzeuge | None  # for a request that lists none
    verlorene: set[str] = set()  # what did not carry over so far

    def art_fuer(self, anfrage: Anfrage) -> Sendeart:
        return self.art or sendeart_von(anfrage) or Sendeart.CHAT

    def _uebertragene(self, anfrage: Anfrage, parameter: Koerper, form: Sendeform) -> Koerper:
        alle = dict(_flach(parameter))
        self.verlorene.update(alle.keys() - _UEBERTRAGBAR - form.felder.keys())
        self.verlorene.update(["any media and provider's tools"] if anfrage.koerper else ())
        gesetzt = parameter_fuer(
            form,
            bool(alle.get("stream")) or "stream" in (modellpfad(anfrage.pfad or "") or ""),
            temperatur=alle.get("temperature"),
            seed=alle.get("seed") if "seed" in form.felder else None,
            max_tokens=lies_anfrage(anfrage, None).tokengrenze,
        )
        return form.vorgaben | gesetzt | {n: alle[n] for n in ("model", "top_p") if n in alle}

    def muster(self, anfrage: Anfrage, getippt: Anfragemuster) -> Anfragemuster:
        damals = prompt_von(anfrage)
        parameter = {n: wert for n, wert in damals.parameter.items() if wert != GESCHWAERZT}
        getippt = replace(getippt, im_prompt=parameter.pop(_IM_PROMPT, False) or getippt.im_prompt)
        if ist_woertlich(anfrage, getippt.form):
            parameter = _woertliche(anfrage, parameter, getippt)
            auftakt = damals.auftakt if getippt.im_prompt else None
        else:
            parameter, auftakt = (
                self._uebertragene(anfrage, parameter, getippt.form),
                damals.auftakt,
            )
        if modell := modell_in(anfrage.pfad or ""):
            parameter.setdefault("model", modell)
        # A real request without tools had none.
        werkzeuge = lies_anfrage(anfrage, None if anfrage.ist_echt else self.sonst).werkzeuge
        if werkzeuge and not getippt.werkzeuge.funktionen:
            getippt = replace(getippt, werkzeuge=werkzeuge)
        return replace(
            getippt,
            parameter=mit_getippten(parameter, getippt.form.schnittstelle, getippt.parameter),
            auftakt=auftakt if getippt.auftakt is None else getippt.auftakt,
        )


def vorspann(anfrage: Anfrage) -> list[Koerper]:
    """The system's messages with which its history begins."""
    eintraege = (_gemerkt(bytes(roh)) for roh in Nachrichtenfolge(anfrage.koerper).rohe)
    return list(takewhile(ist_system, eintraege))
