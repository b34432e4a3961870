"""Lines in which any value may have any type. Byte-level fuzzing seldom gets there."""

import json
import random

from tests import drahtformate
from tests.saetze import DATEN, WERKZEUGE, satz, zeilen_von

WERTE = [
    None,
    True,
    -1,
    1.5,
    2**70,
    "",
    "x",
    "\ud83d",
    "{",
    [],
    [[]],
    ["x"],
    [None],
    {},
    {"x": None},
]
WERTE += [float("nan"), {"$optional": None}, {"name": {}}, {"\ud83d": 1}]


def verformt(wert, zufall):
    if not (isinstance(wert, dict | list) and wert) or zufall.random() < 0.15:
        return zufall.choice(WERTE)
    stelle = zufall.choice(list(wert) if isinstance(wert, dict) else range(len(wert)))
    neu = wert.copy()
    neu[stelle] = verformt(wert[stelle], zufall)
    return neu


def vorlagen():
    skizze = drahtformate.Skizze("a", "b", (("notiere", '{"status": "neu"}'),))
    anfrage = {
        "model": "m",
        "messages": [{"role": "user", "content": "?"}],
        "tools": WERKZEUGE,
        "max_tokens": 7,
    }
    kopf = {"id": "a", "meta": {"k": "v"}, "parallel": 1, "auswahl": None}
    for form in drahtformate.MIT_AUFRUFEN:
        yield satz(antwort=json.loads(form(skizze)), anfrage=anfrage, lauf=kopf, ergebnisse=["x"])
    text = "<function=notiere><parameter=status>1</parameter></function>"
    yield satz(roh_inhalt=text, werkzeuge=WERKZEUGE, bewertung={"quellen": ["a"], "parser": None})
    yield zeilen_von(DATEN / "kursformat.jsonl")[2] | {
        "urspruenglich": {"ist": [], "form_ok": False}
    }


def test_no_command_fails_on_them(analyse, datei):
    zufall, alle = random.Random(0), list(vorlagen())
    for name in "ab":
        saetze = [verformt(alle[n % len(alle)], zufall) for n in range(1500)]
        gemeinsam = [
            s | {"fall": n, "tag": name, "lauf": None, "format": 1}
            for n, s in enumerate(saetze)
            if isinstance(s, dict)
        ]
        datei(name, gemeinsam)
    datei(
        "c",
        [verformt(alle[0], zufall) for _ in range(20)]
        + [s | {"fall": "a", "tag": "c"} for s in gemeinsam[:300]],
    )
    for befehl in (
        "vergleich a b --alle -o v.html",
        "bewerte a -o x",
        "export b -o x.csv",
        "zeige c a --roh --tag c",
    ):
        aus = analyse(*befehl.split())
        assert aus.code == 0 or "protocol format" in aus.err, aus.err
