"""Case files: questions and what is expected of their answers."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyse.erwartung.aufruftext import soll_aus
from analyse.erwartung.fallfelder import (
    FALLFELDER,
    RUNDENFELDER,
    feldname,
    mit_feldnamen,
    ungenutzte,
)
from analyse.erwartung.fallformate import fallsaetze
from analyse.erwartung.matcher import matcher_in
from analyse.erwartung.regeln import ohne_treffer
from analyse.erwartung.rundenziel import im_feld, lies_worte, lies_ziel, zieltext
from analyse.erwartung.soll import Erwartet, Soll, lies_soll
from analyse.fehler import Eingabefehler, Sollfehler, Zeilenfehler, warne
from analyse.geheimnisse import ohne_geheimes
from analyse.grenzen import ZU_TIEF, pruefe_tiefe
from analyse.jsonwerte import als_text
from analyse.protokoll import felder
from analyse.protokoll.fallkennung import ABGELEITET, fallkennung
from analyse.protokoll.satz import Satz
from analyse.protokoll.werkzeuge import Werkzeuge
from analyse.protokoll.zeile import Rundenziel

MAX_ZUEGE = 10
_MAX_MELDUNGEN = 20
# Not that of a derived id, since the proxy gives one to each part of a dialogue.
_OHNE_ID = "fall-"
_MUSTER = r"[\w.*?-]++"
_NAMENSLISTE = re.compile(rf"{_MUSTER}(?:[,;\n]\s*+{_MUSTER})+")


# Resuming compares a checksum of the cases, so a field that they do not use must stay out of it.
class Zug(Struct, frozen=True, omit_defaults=True):
    frage: str | None
    soll: Any
    reihenfolge: bool | None
    ergebnisse: list[str] | None
    worte: Any = None


class Schleife(Struct, frozen=True):
    """A conversation of any number of steps: the user's messages, and fixed results by tool."""

    fragen: list[str]
    ergebnisse: dict[str, str]


class Fall(Struct, frozen=True, omit_defaults=True):
    """It has either `zuege` or a `schleife`."""

    id: str
    stufe: str | None
    zuege: list[Zug]
    ziel: Rundenziel | None = None
    schleife: Schleife | None = None
    herkunft: str | None = None  # the run that it was accepted from
    auftakt: str | None = None  # sent in place of the run's

    @property
    def max_zuege(self) -> int:
        """Where the recorder stops."""
        return (self.ziel and self.ziel.max_zuege) or (
            MAX_ZUEGE if self.schleife else len(self.zuege)
        )

    @property
    def fragen(self) -> list[str]:
        return self.schleife.fragen if self.schleife else [z.frage for z in self.zuege if z.frage]

    @property
    def fragen_soll(self) -> int | None:
        return len(self.schleife.fragen) if self.schleife and self.schleife.fragen[1:] else None


def fall_id(angabe: str, faelle: Sequence[Fall]) -> str:
    """Reports show a case that has no id as its question, so that names it too."""
    fragende = [fall.id for fall in faelle if angabe.strip('"') == " / ".join(fall.fragen).strip()]
    return fragende[0] if len(fragende) == 1 and all(f.id != angabe for f in faelle) else angabe


def _pruefe_gegen(erwartet: Erwartet, werkzeuge: Werkzeuge) -> None:
    art, angabe = matcher_in(erwartet.name)
    namen = angabe if art == "$eins_von" else [erwartet.name]
    for name in (name for name in namen if isinstance(name, str)):
        if name not in werkzeuge.funktionen:
            raise Sollfehler(f" names the unknown tool {name}")
    schema = werkzeuge.schema(erwartet.name) if not art else {"additionalProperties": True}
    offen = ("additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf")
    if matcher_in(erwartet.arguments)[0] or any(
        schema.get(wort, False) is not False for wort in offen
    ):
        return
    bekannt = schema.get("properties")
    for name in erwartet.arguments:
        if isinstance(bekannt, dict) and name not in bekannt:
            raise Sollfehler(f" gives {erwartet.name} the unknown argument {name}")


def _pruefe_soll(soll: Soll | None, werkzeuge: Werkzeuge | None) -> None:
    if soll and werkzeuge:
        for erwartet in (e for variante in soll for e in variante.aufrufe or ()):
            _pruefe_gegen(erwartet, werkzeuge)


def _ergebnistext(wert: Any) -> str:
    return wert if isinstance(wert, str) else als_text(wert)


def _ergebnisse(wert: Any) -> list[str] | None:
    if wert is None:
        return None
    return list(map(_ergebnistext, wert if isinstance(wert, list) else [wert]))


def _zug(satz: dict[str, Any], werkzeuge: Werkzeuge | None, reihenfolge: Any = None) -> Zug:
    wert = soll_aus("soll", satz.get("soll"))
    _pruefe_soll(lies_soll(wert), werkzeuge)
    lies_worte(worte := felder.wert_oder_text("worte", satz.get("worte")))
    if worte is not None and wert is None:
        raise Zeilenfehler("a step's `worte` needs a `soll` beside it; [] expects no call")
    if isinstance(satz.get("frage"), list):
        raise Zeilenfehler("a list as `frage` goes with `soll_gesamt`; step by step, use `zuege`")
    return Zug(
        felder.text("frage", satz.get("frage")),
        wert,
        felder.wahrheit("reihenfolge", satz.get("reihenfolge", reihenfolge)),
        _ergebnisse(satz.get("ergebnisse")),
        worte,
    )


def _zuege(satz: dict[str, Any], werkzeuge: Werkzeuge | None) -> list[Zug]:
    if (zuege := felder.struktur("zuege", satz.get("zuege"))) is None:
        return [_zug(satz, werkzeuge)]
    if not (isinstance(zuege, list) and zuege):
        raise Zeilenfehler("`zuege` must be a list of steps")
    if satz.get("frage") or satz.get("soll") is not None:
        raise Zeilenfehler("a dialogue has `frage` and `soll` in its `zuege`, not beside them")
    schritte = [mit_feldnamen(zug) for zug in zuege]
    for name in (name for name in RUNDENFELDER for zug in schritte if name in zug):
        raise Zeilenfehler(f"`{name}` belongs to the whole case, not into one of its `zuege`")
    return [_zug(schritt, werkzeuge, satz.get("reihenfolge")) for schritt in schritte]


def _verboten(wert: Any) -> Any:
    """A cell of a table lists names with commas."""
    wert = felder.wert_oder_text("verboten", wert)
    ist_liste = isinstance(wert, str) and _NAMENSLISTE.fullmatch(wert)
    return re.findall(_MUSTER, wert) if ist_liste else wert


def _ziel(satz: dict[str, Any], je_zug: bool, werkzeuge: Werkzeuge | None) -> Rundenziel | None:
    """`je_zug`: the case has a `soll` of its own, to which its `worte` then belong."""
    gesamt = soll_aus("soll_gesamt", satz.get("soll_gesamt"))
    ziel = Rundenziel(
        gesamt,
        _verboten(satz.get("verboten")),
        None if je_zug else felder.wert_oder_text("worte", satz.get("worte")),
        felder.ganzzahl("max_zuege", satz.get("max_zuege")),
        None
        if gesamt is None
        else felder.wahrheit("reihenfolge", satz.get("reihenfolge")) or False,
    )
    if ziel == Rundenziel():
        return None
    pruefe_tiefe([ziel.soll_gesamt, ziel.verboten, ziel.worte])
    gelesen = lies_ziel(zieltext(ziel))
    with im_feld("soll_gesamt"):
        _pruefe_soll(gelesen.soll, werkzeuge)
    return ziel


def _schleife(satz: dict[str, Any], werkzeuge: Werkzeuge | None) -> Schleife:
    frage = satz.get("frage")
    fragen = frage if isinstance(frage, list) else [] if frage in (None, "") else [frage]
    texte = [felder.text("frage", teil) or "" for teil in fragen]
    if not all(text.strip() for text in texte):
        raise Zeilenfehler("`frage` has an empty message")
    ergebnisse = felder.wert_oder_text("ergebnisse", satz.get("ergebnisse")) or {}
    if not isinstance(ergebnisse, dict):
        raise Zeilenfehler('in a conversation, `ergebnisse` go by tool name: {"TOOL": "result"}')
    if werkzeuge and (fremde := ohne_treffer(ergebnisse, werkzeuge.funktionen)):
        raise Zeilenfehler(f"`ergebnisse` names the unknown tool {fremde[0]}")
    return Schleife(texte, {name: _ergebnistext(wert) for name, wert in ergebnisse.items()})


def _pruefe_sendbar(fall: Fall, mit_server: bool) -> None:
    zuege = fall.zuege
    if not (fall.schleife.fragen if fall.schleife else (zuege[0].frage or "").strip()):
        raise Zeilenfehler("the case has no `frage`")
    if (noetig := len(fall.schleife.fragen if fall.schleife else zuege)) > fall.max_zuege:
        raise Zeilenfehler(f"the case takes {noetig} answers, but `max_zuege` is {fall.max_zuege}")
    for nummer, (davor, zug) in enumerate(pairwise(zuege), 1):
        if zug.frage is None and davor.soll == []:
            raise Zeilenfehler(f"step {nummer} has no `frage`, and no call comes before it")
        if zug.frage is None and davor.ergebnisse is None and not mit_server:
            raise Zeilenfehler(
                f"step {nummer} goes on from tool results: pass --mcp, or give `ergebnisse`"
            )


def _ohne_kennung(satz: dict[str, Any], werkzeuge: Werkzeuge | None, mit_server: bool) -> Fall:
    """Where no step is scripted and a server gives the results, the model goes on to its end."""
    je_zug, dialog = (not felder.fehlt(satz.get(name)) for name in ("soll", "zuege"))
    ziel = _ziel(satz, je_zug, werkzeuge)
    offen = mit_server and felder.fehlt(satz.get("ergebnisse"))
    if not (je_zug or dialog) and (ziel or offen or isinstance(satz.get("frage"), list)):
        soll_aus("soll", satz.get("soll"))  # refuses `none`
        return Fall("", None, [], ziel, _schleife(satz, werkzeuge))
    if ziel and ziel.soll_gesamt is not None:
        raise Zeilenfehler("`soll_gesamt` does not go together with `soll` or `zuege`")
    return Fall("", None, _zuege(satz, werkzeuge), ziel)


def _statt_frage(satz: dict[str, Any]) -> str:
    fremde = {name[:60]: wert for name, wert in satz.items() if feldname(name) not in FALLFELDER}
    for name, wert in fremde.items():
        teile = wert if isinstance(wert, list) else [wert]
        if any(isinstance(teil, dict) and "frage" in map(feldname, teil) for teil in teile):
            return f"; list the cases at the top, not under `{name}`"
    if not fremde:
        return ""
    namen = ", ".join(f"`{name}`" for name in islice(ohne_geheimes(list(fremde)), _MAX_MELDUNGEN))
    rat = "; a bare question with a colon needs quotes" if len(satz) == 1 else ""
    return f" (or `question`), but {namen}{rat}"


def fall_aus(wert: Any, werkzeuge: Werkzeuge | None = None, mit_server: bool = False) -> Fall:
    satz = mit_feldnamen(wert)
    fall = _ohne_kennung(satz, werkzeuge, mit_server)
    kennung = felder.text("id", satz.get("id", satz.get("fall")))
    if not (kennung or fall.fragen):
        raise Zeilenfehler(f"not a case: it has no `id` and no `frage`{_statt_frage(wert)}")
    return replace(
        fall,
        id=kennung or _OHNE_ID + fallkennung(ohne_geheimes(fall.fragen)).removeprefix(ABGELEITET),
        stufe=felder.text("stufe", satz.get("stufe")),
        herkunft=felder.text("herkunft", satz.get("herkunft")) or None,
        auftakt=felder.text("auftakt", satz.get("auftakt")) or None,
    )


def _wirkungslose_verbote(faelle: list[Fall], werkzeuge: Werkzeuge) -> list[str]:
    """No error: a tool that was not offered can be attempted all the same."""
    alle = (m for fall in faelle if fall.ziel for m in lies_ziel(zieltext(fall.ziel)).verboten)
    return ohne_treffer(dict.fromkeys(alle), werkzeuge.funktionen)


def faelle_aus_saetzen(
    datei: str, saetze: list[Satz], lies: Callable[[Any], Fall] = fall_aus
) -> list[Fall]:
    """All cases, or one error that lists every faulty line."""
    faelle, meldungen = [], []
    zeile_von: dict[str, int] = {}
    for satz in saetze:
        try:
            if (fall := lies(satz.wert)).id in zeile_von:
                mit_id = not {"id", "fall"}.isdisjoint(map(feldname, satz.wert))
                doppelt = f"id {fall.id}" if mit_id else "`frage` without an `id`"
                raise Zeilenfehler(f"duplicate {doppelt}, first on line {zeile_von[fall.id]}")
            zeile_von[fall.id] = satz.zeile
            faelle.append(fall)
        except Zeilenfehler as fehler:
            meldungen.append(f"{datei}, line {satz.zeile}: {fehler}")
        except RecursionError:
            meldungen.append(f"{datei}, line {satz.zeile}: {ZU_TIEF}")
    if len(meldungen) > _MAX_MELDUNGEN:
        meldungen[_MAX_MELDUNGEN:] = [f"and {len(meldungen) - _MAX_MELDUNGEN} more"]
    if meldungen:
        raise Eingabefehler("\n".join(meldungen))
    return faelle


def lies_faelle(
    datei: str,
    werkzeuge: Werkzeuge | None = None,
    zum_senden: bool = False,
    mit_server: bool = False,
) -> list[Fall]:
    def lies(wert: Any) -> Fall:
        fall = fall_aus(wert, werkzeuge, mit_server)
        if zum_senden:
            _pruefe_sendbar(fall, mit_server)
        return fall

    if not (faelle := faelle_aus_saetzen(datei, saetze := fallsaetze(datei), lies)):
        raise Eingabefehler(f"{datei}: the file is empty of cases")
    if fremde := dict.fromkeys(name for satz in saetze for name in ungenutzte(satz.wert)):
        namen = ", ".join(f"`{name[:60]}`" for name in islice(fremde, _MAX_MELDUNGEN))
        warne(f"{datei}: these fields are unused, and expect nothing: {namen}.")
    if werkzeuge and (muster := _wirkungslose_verbote(faelle, werkzeuge)):
        warne(f"{datei}: `verboten` matches no offered tool: {', '.join(muster)}.")
    return faelle
