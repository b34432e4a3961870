"""What a request says: its tools and limit for the verdict, its settings for a comparison."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec import Raw, Struct

from analyse.begriffe import Rolle
from analyse.fehler import Zeilenfehler
from analyse.grenzen import pruefe_tiefe
from analyse.jsonwerte import als_text, lade, sauberes_json, schreibe
from analyse.protokoll.felder import MAX_GANZZAHL
from analyse.protokoll.format import anfragefelder, objekt_in
from analyse.protokoll.werkzeuge import Werkzeuge, werkzeuge_aus_json
from analyse.protokoll.zeile import Anfrage
from analyse.schnittstellen.lesen.angebot import WERKZEUGFELDER, WERKZEUGHUELLEN, angebot_in
from analyse.schnittstellen.lesen.antwort import SCHNITTSTELLEN
from analyse.schnittstellen.lesen.bauplan import eintraege_in, rolle_von
from analyse.schnittstellen.lesen.nachrichten import frage_in, text_in
from analyse.schnittstellen.schnittstelle import WERKZEUGABSCHNITT

GRENZPFADE = tuple(dict.fromkeys(pfad for s in SCHNITTSTELLEN for pfad in s.grenze))
GRENZHUELLEN = {pfad[0] for pfad in GRENZPFADE if pfad[1:]}  # objects that hold parameters
AUFTAKTFELDER = tuple(dict.fromkeys(feld for s in SCHNITTSTELLEN for feld in s.auftakt))
GESPRAECHSFELDER = tuple(dict.fromkeys(feld for s in SCHNITTSTELLEN for feld in s.gespraech))

GEDAECHTNISSE = [s.gedaechtnis for s in SCHNITTSTELLEN if s.gedaechtnis]
ANSCHLUSSFELDER = {pfad[0] for g in GEDAECHTNISSE for pfad in g.vorgaenger + g.faden}
FORTSETZUNGSFELDER = [feld for s in SCHNITTSTELLEN for feld in s.fortsetzung]
KEINE_PARAMETER = {*AUFTAKTFELDER, *GESPRAECHSFELDER, *ANSCHLUSSFELDER, *WERKZEUGFELDER}
KEINE_PARAMETER.update(FORTSETZUNGSFELDER)
_KEINE = Werkzeuge({})
_MEDIEN = re.compile(
    r'"(?:input_)?(?:image|audio|video|document|file|inline)(?:s|_url|_?[dD]ata)?"'
)


class Anfragerahmen(Struct, frozen=True, gc=False):
    """What a verdict needs to know of the request. `nativ`: it offered the tools as such."""

    werkzeuge: Werkzeuge | None
    nativ: bool
    tokengrenze: int | None

    @property
    def im_text(self) -> Werkzeuge | None:
        """What a text may call. Beside native tools of unknown names, quoted code calls none."""
        return self.werkzeuge or (_KEINE if self.nativ else None)


class Prompt(Struct, frozen=True, gc=False):
    """What the model was given besides the tools, as far as a line tells it."""

    frage: str | None
    auftakt: str | None
    rohe_parameter: dict[str, Any]  # undecoded

    @property
    def parameter(self) -> dict[str, Any]:
        return {name: _parameterwert(schreibe(roh)) for name, roh in self.rohe_parameter.items()}


def _parameterwert(text: bytes) -> Any:
    """No verdict depends on it, so one that is too deep to diff stays JSON text."""
    try:
        pruefe_tiefe(wert := lade(text), 2)
    except (ValueError, Zeilenfehler):
        return text.decode(errors="replace")
    return wert


class Anfrageverlauf(Struct, frozen=True, gc=False):
    """The system prompt, the user's messages, and the model's turns in all and since the last.

    `neue_fragen` counts the user's messages since the model's last turn.
    """

    auftakt: str
    fragen: list[str]
    zuege: int
    zuege_seit_frage: int
    neue_fragen: int = 0


def wert_bei(felder: dict[str, Raw], pfad: tuple[str, ...]) -> Any:
    wert = lade(felder[pfad[0]]) if pfad[0] in felder else None
    for name in pfad[1:]:
        wert = wert.get(name) if isinstance(wert, dict) else None
    return wert


def _tokengrenze(felder: dict[str, Raw]) -> int | None:
    for pfad in GRENZPFADE:
        if pfad[0] in felder:
            wert = wert_bei(felder, pfad)
            if isinstance(wert, str) and wert.isdecimal():
                wert = float(wert)
            if type(wert) in (int, float) and 0 < wert <= MAX_GANZZAHL:
                return int(wert)
    return None


def lies_anfrage(anfrage: Anfrage, sonst: Werkzeuge | None) -> Anfragerahmen:
    """The request as sent counts first, then what the line tells, then the tools in `sonst`."""
    native = angebot_in(anfrage.koerper)
    werkzeuge = native or (anfrage.werkzeuge and werkzeuge_aus_json(anfrage.werkzeuge)) or sonst
    grenze = _tokengrenze(anfrage.koerper) or anfrage.tokengrenze
    return Anfragerahmen(werkzeuge, bool(native) or anfrage.nativ, grenze)


def nachrichten_in(koerper: dict[str, Raw]) -> list[Any]:
    for feld in GESPRAECHSFELDER:
        if feld in koerper:
            return eintraege_in(lade(koerper[feld]))
    return []


def gespraech(koerper: dict[str, Raw]) -> Anfrageverlauf:
    auftakt = [text_in(lade(koerper[f])) for f in AUFTAKTFELDER if f in koerper]
    fragen, zuege, bei_frage, beantwortete, vorige = [], 0, 0, 0, Rolle.SYSTEM
    for eintrag in nachrichten_in(koerper):
        if (rolle := rolle_von(eintrag)) is Rolle.SYSTEM:
            auftakt.append(text_in(eintrag))
        elif rolle is Rolle.NUTZER and (text := frage_in(eintrag)):
            fragen.append(text)
            bei_frage = zuege
        elif rolle is Rolle.MODELL and rolle is not vorige:
            zuege, beantwortete = zuege + 1, len(fragen)
        vorige = rolle
    return Anfrageverlauf(
        "\n".join(filter(None, auftakt)),
        fragen,
        zuege,
        zuege - bei_frage,
        len(fragen) - beantwortete,
    )


def gespraech_in(anfrage: dict[str, Any]) -> Anfrageverlauf:
    return gespraech(anfragefelder(lade(sauberes_json(anfrage))))


def letzte_frage(anfrage: Anfrage) -> str | None:
    fragen = gespraech(anfrage.koerper).fragen
    return fragen[-1] if fragen else anfrage.frage


def was_gesagt_wurde(anfrage: Anfrage) -> str | None:
    """All that the model was told. None where a line lacks a part, or that part is no text."""
    if not anfrage.koerper:
        return anfrage.frage and f"{anfrage.auftakt or ''}\n{anfrage.frage}"
    # Beside a request, `frage` tells that this has only the end of its history.
    if anfrage.frage or not ANSCHLUSSFELDER.isdisjoint(anfrage.koerper):
        return None
    if _MEDIEN.search(als_text(nachrichten_in(anfrage.koerper))):
        return None
    return prompt_von(anfrage).frage and als_text(anfrage.werte())


def prompt_von(anfrage: Anfrage) -> Prompt:
    if not anfrage.koerper:
        grenze = {"tokengrenze": anfrage.tokengrenze} if anfrage.tokengrenze else {}
        return Prompt(anfrage.aufgabe or anfrage.frage, anfrage.auftakt, grenze)
    verlauf = gespraech(anfrage.koerper)
    auftakt, im_prompt, _ = verlauf.auftakt.partition(WERKZEUGABSCHNITT)
    parameter: dict[str, Any] = {
        n: w for n, w in anfrage.koerper.items() if n not in KEINE_PARAMETER
    }
    for huelle, feld in WERKZEUGHUELLEN.items():
        if huelle in parameter:
            parameter[huelle] = {n: w for n, w in objekt_in(parameter[huelle]).items() if n != feld}
    if im_prompt:
        auftakt, parameter["--werkzeuge-im-prompt"] = auftakt.removesuffix("\n\n"), True
    fragen = [anfrage.aufgabe] if anfrage.aufgabe else verlauf.fragen
    if anfrage.alte_fragen is not None and not anfrage.aufgabe:
        # It is held against the request that it repeats, which showed only what was new.
        return Prompt("\n".join(fragen[anfrage.alte_fragen :]), None, parameter)
    return Prompt("\n".join(fragen), auftakt, parameter)


def versuche_laut(kopfzeilen: Iterable[tuple[str, str]]) -> int:
    """The SDKs of OpenAI and Anthropic count their retries in a header."""
    zaehler = next((w for name, w in kopfzeilen if name.lower() == "x-stainless-retry-count"), "")
    return 1 + int(zaehler) if zaehler.isdecimal() and len(zaehler) < 4 else 1
