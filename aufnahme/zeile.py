"""The one way in which an exchange becomes a protocol line.

The recorder acts on what was really said. Only the line is redacted, and it is judged as the
analyser will judge it: from its own text. No line is longer than the analyser reads.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, Befund
from analyse.fehler import Zeilenfehler
from analyse.grenzen import MAX_ZEILE, ZU_LANG
from analyse.jsonwerte import schreibe
from analyse.protokoll.geheimnisse import Geheimnisse, in_ergebnis, in_feldern, ohne_geheime_felder
from analyse.protokoll.quelle import dateitag
from analyse.protokoll.zeile import FORMAT, lies_zeile
from analyse.schnittstellen.schwaerzung import in_werkzeugergebnissen, schwaerze_koerper
from analyse.urteil.bewertung import Bewertung, abgeleitete_felder, bewerte
from analyse.urteil.regeln import Regeln
from aufnahme.austausch import Austausch

# Starts the `fehler` of a whole answer whose call failed in a way that asking again would repeat.
WERKZEUGFEHLER = "tool failure: "
# The same, where the call itself was not at fault.
OHNE_WERKZEUGE = "no tool results: "
_MAX_FEHLERTEXT = 2000
# These tie a line to its run and round, so what a tool returns must not change them.
_KENNFELDER = ("format", "tag", "lauf", "fall", "stufe", "runde", "zug", "zuege_soll")
# `form_ok` without `ist` would read as a stored reading that found no call.
_KOPIEN = ("roh_inhalt", "ist", "form_ok")


def laufkopf(
    ziel: Path, tag: str | None, meta: Mapping[str, str], **angaben: object
) -> dict[str, Any]:
    """The fields that all lines of a new recording share."""
    lauf = {
        "id": uuid.uuid4().hex[:12],
        **angaben,
        "meta": Geheimnisse(in_feldern(meta, alle=True)).schwaerze(ohne_geheime_felder(dict(meta))),
    }
    return {"format": FORMAT, "tag": tag or dateitag(str(ziel)), "lauf": lauf}


class Ausfuehrung(Struct):
    """What became of an answer's calls. `fehler` is never the model's fault."""

    ergebnisse: list[str | None] | None = None
    fehler: str | None = None


class Protokollzeile(Struct, frozen=True):
    """A line's text, and what it says. All of it is fit to be shown."""

    text: bytes
    befund: Befund
    fehler: str | None
    mit_soll: bool
    zuege_soll: int

    @property
    def werkzeugfehler(self) -> bool:
        return self.fehler is not None and self.fehler.startswith((WERKZEUGFEHLER, OHNE_WERKZEUGE))

    @property
    def beendet_dialog(self) -> bool:
        return self.befund not in UNAUFFAELLIG or self.fehler is not None


def _bewerte(felder: dict[str, Any]) -> tuple[Bewertung, bool]:
    """The verdict, and whether the line was beyond the reader."""
    try:
        return bewerte(lies_zeile(schreibe(felder)), Regeln()), False
    except Zeilenfehler as fehler:
        ersatz = {"fall": "-", "fehler": str(fehler), "soll": felder.get("soll")}
        return bewerte(lies_zeile(schreibe(ersatz)), Regeln()), True


def _mit_urteil(felder: dict[str, Any], werkzeugfehler: str | None = None) -> dict[str, Any]:
    bewertung, _ = _bewerte(felder)
    # The exchange's own error is dropped where a client hung up once it had the whole answer.
    fehler = bewertung.antwort.fehler or werkzeugfehler
    return felder | abgeleitete_felder(bewertung) | {"fehler": fehler and fehler[:_MAX_FEHLERTEXT]}


def _schwaerze(felder: dict[str, Any], geheimnisse: Geheimnisse) -> dict[str, Any]:
    """The format's own field names stay, whatever a password is."""
    return dict(zip(felder, geheimnisse.schwaerze(list(felder.values())), strict=True))


def _fassungen(felder: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The line, and ever shorter ones. The answer is given up only where nothing else helps."""
    yield felder
    yield (felder := {name: wert for name, wert in felder.items() if name not in _KOPIEN})
    if felder["ergebnisse"]:
        yield felder | {
            "ergebnisse": None,
            "fehler": f"{WERKZEUGFEHLER}with the results, {ZU_LANG}",
        }
    felder = felder | dict.fromkeys(("antwort", "finish_reason", "ergebnisse"))
    felder["fehler"] = f"the answer was not stored: {ZU_LANG}"
    yield _mit_urteil(felder)
    yield _mit_urteil(felder := felder | dict.fromkeys(("anfrage", "werkzeuge")))
    yield _mit_urteil(felder | dict.fromkeys(("soll", "stufe")))


class Beobachtung:
    """A finished exchange as it really was, credentials included."""

    def __init__(
        self, felder: dict[str, Any], austausch: Austausch, geheimnisse: Geheimnisse
    ) -> None:
        self.austausch, self._geheimnisse = austausch, geheimnisse
        self._felder: dict[str, Any] = felder | {
            "roh_inhalt": "",
            "finish_reason": None,
            "ergebnisse": None,
            "zeit": austausch.zeit,
            "dauer_s": austausch.dauer_s,
            "erstes_token_s": austausch.erstes_token_s(),
            "versuche": austausch.versuche,
            "pfad": austausch.pfad,
            "status": austausch.status,
            "inhaltstyp": austausch.inhaltstyp,
            "fehler": austausch.fehler,
            "anfrage": ohne_geheime_felder(austausch.anfrage),
            "antwort": austausch.antwort,
        }

    @cached_property
    def _urteil(self) -> tuple[Bewertung, bool]:
        return _bewerte(self._felder)

    @property
    def bewertung(self) -> Bewertung:
        return self._urteil[0]

    @property
    def unbekannte_form(self) -> bool:
        return self._urteil[1]

    @property
    def befund(self) -> Befund:
        return self.bewertung.urteil.befund

    def _geschwaerzte_felder(self, geheimnisse: Geheimnisse) -> dict[str, Any]:
        antwort, fehler = self._felder["antwort"], self._felder["fehler"]
        antwort = antwort and schwaerze_koerper(antwort, geheimnisse)
        if antwort and (self.austausch.status or 0) >= 400:
            antwort = geheimnisse.in_meldung(antwort)
        return {"antwort": antwort, "fehler": fehler and geheimnisse.in_meldung(fehler)}

    def zeile(
        self, ausfuehrung: Ausfuehrung | None = None, gemerkte: Iterable[str] = ()
    ) -> Protokollzeile:
        """`gemerkte` are credentials from tool results that the request may no longer carry."""
        ausfuehrung, anfrage = ausfuehrung or Ausfuehrung(), self.austausch.anfrage
        eigene = self._geheimnisse.mit(in_feldern(anfrage))
        aus_ergebnissen = in_ergebnis([ausfuehrung.ergebnisse, ausfuehrung.fehler])
        alle = eigene.mit([*gemerkte, *in_werkzeugergebnissen(anfrage), *aus_ergebnissen])
        kennung = _schwaerze({n: w for n, w in self._felder.items() if n in _KENNFELDER}, eigene)
        felder = self._felder | {"ergebnisse": ausfuehrung.ergebnisse}
        felder = _schwaerze(felder | self._geschwaerzte_felder(alle), alle)
        felder = _mit_urteil(felder, ausfuehrung.fehler and alle.in_meldung(ausfuehrung.fehler))
        # Reading may join what was apart in the body.
        felder |= _schwaerze({name: felder[name] for name in (*_KOPIEN, "fehler")}, alle)
        for fassung in _fassungen(felder | kennung):
            if len(text := schreibe(fassung)) <= MAX_ZEILE:
                break
        return Protokollzeile(
            text,
            fassung["befund"],
            fassung["fehler"],
            fassung.get("soll") is not None,
            fassung.get("zuege_soll") or 1,
        )
