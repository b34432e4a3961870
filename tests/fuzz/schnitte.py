"""No prefix of a right answer is `schon_falsch`. An input is JSON: calls, and how to write them.

Left out is what the docs take for the answer though more text could still undo it: a call that
opens the answer, and a finished argument, whose key could come again.
"""

import json
import random
import re
from contextlib import suppress

from analyse import beurteile
from analyse.dialekte.familien import DIALEKTE
from analyse.fehler import Eingabefehler
from tests.analyse.dialekte.anfaenge import urteile_je_anfang
from tests.analyse.dialekte.schreibweisen import (
    DENKHUELLEN,
    SCHREIBWEISEN,
    passende_werkzeuge,
    zufaellige_aufrufe,
)
from tests.drahtformate import Skizze, chat
from tests.fuzz.verformung import als_bytes, json_in, verformt
from tests.fuzz.ziel import Ziel
from tests.saetze import aufruf

_MAX_TEXT = 700
_NATIV = len(SCHREIBWEISEN)
_ENTWURF = [aufruf("lies", entwurf="x", text=1)]
_VORSPAENNE = [
    *("", "", "", "\n", "Gern.\n", "Ich nehme lies(text) dafür.\n"),
    *("{auf}{entwurf}{zu}\n", "Etwa so:\n{entwurf}\nNein.\n{zu}", "Etwa {skizze}\n{zu}\n"),
]
_WORTE = [
    "{name}(text, from) liest.",
    '{name}(text="a") würde es lesen.',
    "`{name}(text=1)` geht hier nicht.",
    "{name}() gibt es.",
    '[{{"name": "{name}"}}, {{"name": "{name}", "seit": 1}}]',
    '{{"name": "{name}", "description": "a", "parameters": {{"properties": {{}}, "x": 1}}}}',
    "Siehe [{name}(text)](https://example.org).",
]
# Other spellings of the same value, and room where a model may leave some.
_UMSCHRIFTEN = [
    *((r"\btrue\b", "True"), (r"\bFalse\b", "false"), (r"\bnull\b", "None"), ("ü", r"\\u00fc")),
    *((r"\b2\.5\b", "25e-1"), (r"\b2\.5\b", "2.50"), ("-15", "-1_5"), ("-15", "- 15")),
    *((r"-15\b", "-1.5E+1"), ("'Grüße'", "'''Grüße'''"), ("'007'", "r'007'"), ("''", '""""""')),
    *(("😀", r"\\ud83d\\ude00"), ("ü", r"\\N{LATIN SMALL LETTER U WITH DIAERESIS}")),
    *((r"=(-?[\d.]+|'\w*')", r"=(\1)"), (r"=\[([^][]+)\]", r"=(\1,)"), (r"\)", ",)")),
    *(("[,:=({>]", r"\g<0> "), ("[,:=({>]", "\\g<0>\n"), ("[,:=)}<]", r" \g<0>"), ("\n", "\r\n")),
]


def _text(aufrufe, schreibe, zufall):
    auf, zu = zufall.choice(DENKHUELLEN)
    entwurf = schreibe(_ENTWURF)
    skizze = re.sub(r"""["']x["']""", "...", entwurf)
    text = schreibe(aufrufe)
    for muster, ersatz in zufall.sample(_UMSCHRIFTEN, zufall.choice([0, 1, 3, 6])):
        if treffer := list(re.finditer(muster, text)):
            stelle = zufall.choice(treffer)
            text = text[: stelle.start()] + stelle.expand(ersatz) + text[stelle.end() :]
    vorspann = zufall.choice(_VORSPAENNE).format(auf=auf, zu=zu, entwurf=entwurf, skizze=skizze)
    return vorspann + text + zufall.choice(["", "\nFertig.", '\n{"sicher": true}', "<|im_end|>"])


def _ohne_hinweis(urteile, text, soll):
    for bis, urteil in enumerate(urteile):
        assert "schon_falsch" not in urteil.hinweise, (text[:bis], text[bis:], soll)


def _pruefe_text(text, soll, optionen):
    if len(text) <= _MAX_TEXT and beurteile(text, soll, **optionen).gelungen:
        _ohne_hinweis(urteile_je_anfang(text, soll, **optionen), text, soll)


def _pruefe_nativ(aufrufe, soll, optionen, zufall):
    *davor, (name, text) = [(a["name"], json.dumps(a["arguments"])) for a in aufrufe]
    text = zufall.choice([text, json.dumps(text)])
    anfaenge = ((*davor, (name, text[:bis])) for bis in range(len(text) + 1))
    koerper = (json.loads(chat(Skizze(aufrufe=anfang, am_limit=True))) for anfang in anfaenge)
    if (urteile := [beurteile(antwort, soll, **optionen) for antwort in koerper])[-1].gelungen:
        _ohne_hinweis(urteile, text, soll)


def _pruefe(daten):
    if not (eingabe := json_in(daten)):
        return
    zufall = random.Random(eingabe["wurf"])
    aufrufe = [aufruf(name, **werte) for name, werte in eingabe["argumente"].items()]
    optionen = {
        "werkzeuge": zufall.choice([None, *[passende_werkzeuge(aufrufe)] * 2]),
        "reihenfolge": (geordnet := zufall.random() < 0.5),
    }
    soll = aufrufe if geordnet else aufrufe[::-1]
    with suppress(Eingabefehler):
        if eingabe["schreibweise"] == _NATIV:
            _pruefe_nativ(aufrufe, soll, optionen, zufall)
            _pruefe_text(zufall.choice(_WORTE).format(name=aufrufe[0]["name"]), [], optionen)
            return
        dialekt, schreibe = SCHREIBWEISEN[eingabe["schreibweise"]]
        if zufall.random() < 0.3 or not DIALEKTE[dialekt].formen:
            optionen["dialekt"] = dialekt
        _pruefe_text(_text(aufrufe, schreibe, zufall), soll, optionen)


def _eingabe(schreibweise, zufall):
    argumente = {a["name"]: a["arguments"] for a in zufaellige_aufrufe(zufall)[0]}
    if zufall.random() < 0.3:
        tag = zufall.choice(["parameter", "param", "arg_value"])
        zufall.choice(list(argumente.values()))["xml"] = f"<{tag}>1</{tag}>\n<p>"
    return {"schreibweise": schreibweise, "wurf": zufall.getrandbits(32), "argumente": argumente}


def _verforme(daten, zufall):
    neue = _eingabe(zufall.randint(0, _NATIV), zufall)
    eingabe = json_in(daten) or neue
    if zufall.random() < 0.5:
        verformt(zufall.choice(list(eingabe["argumente"].values())), zufall)
        # Beyond this length nothing is checked, and the writers recurse.
        return neu if len(neu := als_bytes(eingabe)) < _MAX_TEXT / 2 else daten
    return als_bytes(eingabe | {feld: neue[feld] for feld in zufall.sample(list(neue), 2)})


def _saat():
    zufall = random.Random(1)
    return (als_bytes(_eingabe(nummer, zufall)) for nummer in range(_NATIV + 1))


SCHNITTE = Ziel(_pruefe, _saat, _verforme)
