"""A judged line as a flat row. Kept free of polars, so that worker processes start quickly."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from analyse.begriffe import Befund, Hinweis
from analyse.jsonwerte import als_text, ohne_surrogate, pruefsumme, schreibe
from analyse.protokoll.felder import MAX_GANZZAHL
from analyse.protokoll.zeile import NICHTS, objekt_in
from analyse.schnittstellen.anfrage import WERKZEUGABSCHNITT, gespraech, parameter
from analyse.urteil.bewertung import Bewertung

HINWEISBITS = {hinweis: 1 << stelle for stelle, hinweis in enumerate(Hinweis)}
BEFUNDCODES: dict[Befund | None, int] = {befund: code for code, befund in enumerate(Befund)}
_TIMEOUT = re.compile(r"time[d ]*out|HTTP (?:408|504)", re.IGNORECASE)


class Spalten(Struct, frozen=True):
    """A group of columns: names with their kinds, and the function that fills them in order."""

    arten: dict[str, str]
    werte: Callable[[Bewertung], tuple[Any, ...]]


@lru_cache(maxsize=64)
def _kennung(lauf: bytes) -> str:
    return str(objekt_in(lauf).get("id") or "")


def _zaehler(wert: int | None) -> int | None:
    return wert if wert is not None and 0 <= wert <= MAX_GANZZAHL else None


def _basis(bewertung: Bewertung) -> tuple[Any, ...]:
    zeile, urteil, antwort = bewertung.zeile, bewertung.urteil, bewertung.antwort
    return (
        zeile.tag or "",
        "" if zeile.lauf is NICHTS else _kennung(bytes(zeile.lauf)),
        zeile.fall,
        zeile.stufe or "",
        zeile.runde,
        zeile.zug,
        zeile.zuege_soll,
        BEFUNDCODES[urteil.befund],
        BEFUNDCODES.get(bewertung.gespeichert),
        zeile.soll is not None,
        bool(urteil.ist),
        urteil.form_ok,
        sum(map(HINWEISBITS.__getitem__, urteil.hinweise)),
        urteil.dialekt,
        urteil.schnitt,
        schreibe(urteil.maengel).decode() if urteil.maengel else None,
        zeile.dauer_s,
        zeile.erstes_token_s,
        bool(antwort.fehler and _TIMEOUT.search(antwort.fehler)),
        _zaehler(antwort.tokens_aus),
        bewertung.umstaende.tokengrenze,
        antwort.modell,
        bool(bewertung.anfrage.felder),
    )


BASIS = Spalten(
    {
        "tag": "wort",
        "lauf": "wort",
        "fall": "text",
        "stufe": "wort",
        "runde": "gross",
        "zug": "ganz",
        "zuege_soll": "ganz",
        "befund": "befund",
        "gespeichert": "befund",
        "mit_soll": "wahrheit",
        "ruft_auf": "wahrheit",
        "form_ok": "wahrheit",
        "hinweise": "bits",
        "dialekt": "wort",
        "schnitt": "wort",
        "maengel": "wort",
        "dauer_s": "zahl",
        "erstes_token_s": "zahl",
        "timeout": "wahrheit",
        "tokens_aus": "ganz",
        "tokengrenze": "ganz",
        "modell": "wort",
        "mit_anfrage": "wahrheit",
    },
    _basis,
)


def _summe(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def vorgaben_an_modell(bewertung: Bewertung) -> tuple[str | None, str | None, dict[str, Any]]:
    """Question, system prompt and parameters, as far as the line tells them."""
    zeile, anfrage = bewertung.zeile, bewertung.anfrage
    if not anfrage.felder:
        return (
            zeile.frage,
            zeile.auftakt,
            {"tokengrenze": zeile.tokengrenze} if zeile.tokengrenze else {},
        )
    verlauf = gespraech(anfrage)
    auftakt, im_prompt, _ = verlauf.auftakt.partition(WERKZEUGABSCHNITT)
    werte = parameter(anfrage)
    if im_prompt:
        auftakt, werte["--werkzeuge-im-prompt"] = auftakt.removesuffix("\n\n"), True
    return "\n".join(verlauf.fragen), auftakt, werte


def _summen(bewertung: Bewertung) -> tuple[Any, ...]:
    zeile, anfrage, werkzeuge = bewertung.zeile, bewertung.anfrage, bewertung.umstaende.werkzeuge
    frage, auftakt, werte = vorgaben_an_modell(bewertung)
    return (
        None if zeile.soll is None else pruefsumme((zeile.soll, zeile.reihenfolge)),
        pruefsumme((bewertung.urteil.ist, bewertung.urteil.form_ok)),
        _summe(" ".join(frage.split())) if frage else None,
        None if auftakt is None else _summe(auftakt),
        pruefsumme((zeile.pfad, werte)) if werte else None,
        werkzeuge.summe if werkzeuge else 0 if anfrage.felder else None,
    )


SUMMEN = Spalten(
    {
        f"{teil}_summe": "summe"
        for teil in ("soll", "ist", "frage", "auftakt", "parameter", "werkzeug")
    },
    _summen,
)


def frage_von(bewertung: Bewertung) -> str | None:
    """The user's last message."""
    fragen = gespraech(bewertung.anfrage).fragen
    return fragen[-1] if fragen else bewertung.zeile.frage


def _inhalte(bewertung: Bewertung) -> tuple[Any, ...]:
    zeile, urteil, antwort = bewertung.zeile, bewertung.urteil, bewertung.antwort
    return (
        urteil.treffer,
        urteil.schritte_soll,
        len(urteil.ist),
        _zaehler(antwort.tokens_ein),
        antwort.stopp,
        zeile.zeit,
        frage_von(bewertung),
        None if zeile.soll is None else als_text(zeile.soll),
        als_text(urteil.ist),
        antwort.text,
        antwort.fehler or zeile.fehler,
    )


INHALTE = Spalten(
    {
        **dict.fromkeys(("treffer", "schritte_soll", "schritte_ist", "tokens_ein"), "ganz"),
        **dict.fromkeys(("finish_reason", "zeit", "frage", "soll", "ist"), "text"),
        **dict.fromkeys(("roh_inhalt", "fehler"), "text"),
    },
    _inhalte,
)


def _speicherbar(texte: Sequence[str | None]) -> Sequence[str | None]:
    try:
        "".join(filter(None, texte)).encode()
    except UnicodeError:
        return [text and ohne_surrogate(text) for text in texte]
    return texte


class Reihen(Struct, frozen=True):
    """The work of a pass that builds a table: the base columns, and perhaps one more group."""

    zusatz: Spalten | None = None

    @property
    def arten(self) -> dict[str, str]:
        zusatz = self.zusatz.arten if self.zusatz else {}
        return {"zeile": "summe", "position": "position", **BASIS.arten, **zusatz}

    def zeile(
        self, nummer: int, position: int, text: bytes, bewertung: Bewertung
    ) -> tuple[Any, ...]:
        reihe = (nummer, position, *_basis(bewertung))
        return reihe + self.zusatz.werte(bewertung) if self.zusatz else reihe

    def uebersprungen(self, text: bytes) -> list[tuple[Any, ...]]:
        return []

    def buendle(self, ergebnisse: list[tuple[Any, ...]]) -> list[Sequence[Any]]:
        spalten = zip(zip(*ergebnisse, strict=True), self.arten.values(), strict=False)
        return [_speicherbar(s) if art in ("wort", "text") else s for s, art in spalten]
