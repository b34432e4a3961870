"""`--ohne-inhalte`: a result with only its ids, verdicts, names and figures.

Figures stay. Any other field is emptied unless it is listed here, so a new one leaks nothing.
Of what is left, ids that quote their question are replaced, and so is whatever stands in place of a
tool's or an argument's name without being one.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, structs

from analyse.dialekte.familien import DIALEKTE
from analyse.erwartung.preise import tabellenkopf
from analyse.erwartung.wertdiff import Unterschied
from analyse.protokoll.antwortbeleg import GESPEICHERT
from analyse.urteil.befund import NATIV

_PAARTEST = "gepaart getestet intervall belegt_besser belegt_schlechter"
_ERLAUBT = {
    "Bericht": "laeufe histogramm schranke falltabelle fallnamen",
    "Gegenueberstellung": "laeufe vergleiche histogramm schranke falltabelle fallnamen "
    "bester reihe einig",
    "Reihe": "bester glieder verlernt",
    "Reihenglied": "name",
    "Verlernt": "fall verlauf",
    "Einigkeit": "fall laeufe",
    "Fallname": "name",
    "Laufbericht": "tag name intervall befunde stufen dauer_s erstes_token_s schnitte hinweise "
    "dialekte maengel wackelnd pass_k parser rat gespraeche regeln veroeffentlicht ausgaenge "
    "nebenanfragen teilsummen ohne_ergebnis",
    "Unfertige": "faelle",
    "Gespraechszahlen": "mittel",
    "Aufwandspaar": "alt neu",
    "Rundendiff": "aufrufe aufwand_alt aufwand_neu",
    "Aufrufpaar": "name",
    "Regelwirkung": "option",
    "Schnitte": "orte tokengrenzen",
    "Haeufung": "werkzeug art argument stattdessen anzahlen faelle",
    "Rat": "art abart werte fall",
    "Histogramm": "kanten reihen",
    "Serie": "name anzahlen dauer_s geschnitten",
    "Fallzeile": "fall stufe staende einzelheiten wechsel",
    "Stand": "befund",
    "Einzelheit": "lauf befund hinweise dialekt finish_reason",
    "Fundstelle": "grund",
    "Paartest": _PAARTEST,
    "Vergleich": f"{_PAARTEST} alt neu art geliefert durch_server luecken ursachen stufen "
    "nachgeholt aenderungen uebergaenge maengel verbessert verschlechtert anders_gescheitert "
    "andere_aufrufe nur_alt nur_neu ausgefallen ungewertet andere_frage andere_frage_schlechter "
    "ohne_ergebnis anderes_soll groessen aufwand "
    "neue_aufrufe mit_neuen_aufrufen warnungen eingriffe unverglichen durch_soll "
    "verbotene ohne_zeile unpruefbar rueckfaelle verluste verhalten wie_zuvor andere_worte",
    "Verhaltenstest": "merkmale",
    "Merkmalswechsel": "art ort faelle",
    "WieZuvor": "laeufe geaenderte schlechtere ungeprueft",
    "Wortwechsel": "fall",
    "Meldung": "art lauf faelle",
    "Luecken": "runden zuege soll antworten",
    "Nachgeholt": "befund",
    "Aenderung": "bereich name fall",
    "Uebergang": "alt neu",
    "Fallwechsel": "fall stufe alt neu ursache gespraech",
    "Schranke": "gruende geprueft vorbehalte art passender",
    "Seitendaten": "ergebnis laeufe paare reihe faelle stufen befunde",
    "Laufgruppen": "stufen gescheitert geschnitten timeouts hinweise maengel rat "
    "ganze_klassen geschnittene_klassen ab_median ab_p95 ab_max "
    "anders_veroeffentlicht ueberwunden gescheiterte_aufrufe nebenanfragen",
    "Paargruppen": "getestet stufen weiter_gescheitert ursachen uebergaenge",
    "Stufenquoten": "stufe faelle je_lauf bewegungen",
    "Schaetzung": "gelungene",
    "Bewegung": "besser schlechter",
    "Seitenfall": "fall stufen befunde runden ausrichtungen gerufene erwartete",
    "Ausrichtung": "teile seiten",
    "Abweichungen": "aufrufe",
    "Abweichung": "art argumente",
    "Seitenrunde": "schritte ausgang entscheidend vergebliche richtige",
    "Rundenausgang": "erfolg",
    "Schrittansicht": "befund unter aufrufe hinweise dialekt finish_reason",
    "Aufrufansicht": "ungezaehlt falsche unteragent",
}


def _nur_namen(unterschiede: list[Unterschied] | None) -> list[Unterschied] | None:
    if unterschiede is None:
        return None
    namen: list[Unterschied] = []
    for u in unterschiede:
        if u.oberster_pfad in ("", u.pfad):
            namen.append(u if u.art == "werkzeug" else Unterschied(u.pfad, u.art))
        elif (argument := Unterschied(u.oberster_pfad, "geaendert")) not in namen[-1:]:
            namen.append(argument)
    return namen


def _ohne_fremden_grund(einzelheit: Any) -> Any:
    """A user's parser may quote the text in its reason."""
    stelle = _erlaubtes(einzelheit.unlesbar)
    eingebaut = einzelheit.dialekt in (*DIALEKTE, NATIV, GESPEICHERT)
    return (
        stelle if eingebaut or not stelle else structs.replace(stelle, grund="the parser says so")
    )


def _einstellung(aenderung: Any, wert: Any) -> Any:
    """A setting's numbers are figures."""
    zahlen = all(w is UNSET or isinstance(w, int | float) for w in (aenderung.alt, aenderung.neu))
    return wert if zahlen and aenderung.bereich in ("parameter", "lauf") else UNSET


# The fields of which a part stays.
_GEKUERZT: dict[str, Callable[[Any], Any]] = {
    "Laufbericht.datei": lambda lauf: Path(lauf.datei).name,
    # A regular expression may quote a result or a question.
    "Regelwirkung.muster": lambda r: r.muster if r.option in ("frei", "ignoriere") else "...",
    "Merkmalswechsel.name": lambda merkmal: merkmal.ort,
    "Einzelheit.unlesbar": _ohne_fremden_grund,
    "Einzelheit.unterschiede": lambda einzelheit: _nur_namen(einzelheit.unterschiede),
    # A name that breaks off may be any text.
    "Einzelheit.schon_falsch": lambda _: None,
    "Aufrufansicht.name": lambda aufruf: "" if aufruf.arguments is None else aufruf.name,
    "Aufrufansicht.arguments": lambda aufruf: aufruf.arguments and dict.fromkeys(aufruf.arguments),
    "Aufrufansicht.ergebnis": lambda aufruf: aufruf.ergebnis and "",
    "Aufrufansicht.unterschiede": lambda aufruf: _nur_namen(aufruf.unterschiede),
    # An alignment counts them.
    "Schrittansicht.fragen": lambda schritt: [""] * len(schritt.fragen),
    "Schrittansicht.unlesbar": _ohne_fremden_grund,
    "Schrittansicht.unterschiede": lambda schritt: _nur_namen(schritt.unterschiede),
    "Seitenrunde.unterschiede": lambda runde: _nur_namen(runde.unterschiede),
    "Einigkeit.unterschiede": lambda einig: _nur_namen(einig.unterschiede),
    "Fallwechsel.unterschiede": lambda wechsel: _nur_namen(wechsel.unterschiede),
    "Fallwechsel.noch_falsch": lambda wechsel: _nur_namen(wechsel.noch_falsch),
    "Aenderung.alt": lambda aenderung: _einstellung(aenderung, aenderung.alt),
    "Aenderung.neu": lambda aenderung: _einstellung(aenderung, aenderung.neu),
    # A model's name may be a path.
    "Meldung.werte": lambda m: (
        m.werte | ({"tabelle": tabellenkopf(None)} if "tabelle" in m.werte else {})
    ),
    # The others come from reading, and may quote a line.
    "Gegenueberstellung.warnungen": lambda alle: [
        w for w in alle.warnungen if any(w in v.warnungen for v in alle.vergleiche)
    ],
}
_MATCHER = '{"$'  # in place of a tool's name it is shown as its JSON, and may quote anything
# A model may put any text where a name belongs.
_NAME = re.compile(r"[\w.:/$*\[\]-]*")
_NAMENSFELDER = re.compile(
    r"\w+\.(?:werkzeuge?|gerufene?|argument[es]?|falsche|stattdessen|ort|verbotene)"
    r"|Unterschied\.(?:pfad|alt|neu)|(?:Aufruf\w+|Merkmalswechsel)\.name"
)
_NACH_ID = ("fallnamen", "verbotene")
# These stay even where a question of one word gave an id that equals them.
_EIGENE_WORTE = (
    "abart",
    "art",
    "befund",
    "bereich",
    "option",
    "passender",
    "ungezaehlt",
    "unverglichen",
    "ursache",
)
_felder = cache(structs.fields)


def _feld(teil: Struct, feld: structs.FieldInfo) -> Any:
    typ, wert = type(teil).__name__, getattr(teil, feld.name)
    if kuerze := _GEKUERZT.get(f"{typ}.{feld.name}"):
        return kuerze(teil)
    ist_zahl = isinstance(wert, int | float) and feld.type is not Any
    if ist_zahl or f" {feld.name} " in f" {_ERLAUBT.get(typ, '')} ":
        return _erlaubtes(wert)
    return [] if isinstance(wert, list) else None


def _erlaubtes(wert: Any) -> Any:
    if isinstance(wert, Struct):
        return type(wert)(**{feld.name: _feld(wert, feld) for feld in _felder(type(wert))})
    if isinstance(wert, dict):
        return {name: _erlaubtes(teil) for name, teil in wert.items()}
    return [_erlaubtes(teil) for teil in wert] if isinstance(wert, list) else wert


def _ohne_zitate(wert: Any, decknamen: dict[str, str], typ: str = "", feld: str = "") -> Any:
    if isinstance(wert, Struct):
        typ, teile = type(wert).__name__, structs.asdict(wert).items()
        return type(wert)(**{n: _ohne_zitate(teil, decknamen, typ, n) for n, teil in teile})
    if isinstance(wert, dict):
        if feld == "arguments":
            return dict.fromkeys(_ohne_zitate(list(wert), {}, typ, feld))
        neue = decknamen if feld in _NACH_ID else {}
        return {
            neue.get(n, n): _ohne_zitate(teil, decknamen, typ, n if typ == "Rat" else feld)
            for n, teil in wert.items()
        }
    if isinstance(wert, list):
        return [_ohne_zitate(teil, decknamen, typ, feld) for teil in wert]
    if type(wert) is not str:
        return wert
    if _MATCHER in wert:
        return "(a pattern)"
    if not _NAME.fullmatch(wert) and _NAMENSFELDER.fullmatch(f"{typ}.{feld}"):
        return "(no name)"
    return wert if feld in _EIGENE_WORTE else decknamen.get(wert, wert)


def ohne_inhalte(ergebnis: Any, decknamen: dict[str, str]) -> Any:
    return _ohne_zitate(_erlaubtes(ergebnis), decknamen)
