"""Files of cases: any text is read or refused, and what is written reads back as it was meant."""

import re
from contextlib import suppress

from analyse.erwartung.aufruftext import als_aufruftext, soll_aus
from analyse.erwartung.fallbestand import Fallbestand, lies_bestand
from analyse.erwartung.falldatei import faelle_aus_saetzen, lies_faelle
from analyse.erwartung.fallformate.format import Bearbeitung, Feldaenderung
from analyse.fehler import Eingabefehler
from analyse.jsonwerte import normalform
from analyse.protokoll.satz import Satz
from analyse.protokoll.werkzeuge import werkzeuge_aus
from tests.fuzz.verformung import als_bytes, im_feld, im_text, json_in
from tests.fuzz.ziel import Ziel, ablage
from tests.saetze import RICHTIG, WERKZEUGE, aufruf

_ENDUNGEN = (".yaml", ".csv", ".tsv", ".jsonl", ".json")
_ANGEBOT = werkzeuge_aus(WERKZEUGE)
_MATCHER = {"$eins_von": [{"$regex": "a"}, {"$menge": [{"$ungefaehr": [1, 2]}]}, {"$text": "k"}]}
_FAELLE = [
    {"id": "007", "frage": "=1+1", "soll": [RICHTIG], "stufe": "s", "reihenfolge": True},
    {"id": "b", "frage": "no", "soll": "notiere(status='a', text=[1, None]); suche()"},
    {"id": "c", "frage": ["Hi", "12:30"], "soll_gesamt": [aufruf(status={"$optional": _MATCHER})]},
    {"id": "d", "frage": "a\nb", "verboten": ["s*"], "max_zuege": 3, "ergebnisse": {"suche": "x"}},
    {"id": "e", "zuege": [{"frage": "?", "soll": [RICHTIG], "ergebnisse": ["1"]}, {"soll": []}]},
    {"id": "f", "frage": "Ü", "soll": [], "worte": {"$enthaelt": "ja"}},
    {"id": "g", "frage": "?", "soll_gesamt": {"$eins_von": [[], [aufruf(a={"b": [1.5, "1"]})]]}},
]
_FELDER = sorted({"fall", "notiz", *(name for fall in _FAELLE for name in fall)})
_GETIPPTE = {
    ".yaml": [
        "# a\n  - &a\n    id: a  # b\n    Soll_Gesamt: | # c\n      suche()\n  - {<<: *a, id: b}\n",
        "---\nid: 1.10\n? frage\n: >-\n  x\nverboten: &v [!!str x]\n...\n---\n[{id: b}]",
        "- {id: a, frage: Hello, world}\n- ? id\n  : &n 7\n  max_zuege: *n\n",
    ],
    ".csv": ['sep=;\r\nTitel\r\nFall;Frage;Soll Gesamt;\r\n;;\r\na;"x\r\ny";"suche(a=""7"")";\r\n'],
    ".json": ['{\n  "id": "a",\n  "soll_gesamt": "[suche(a=(1,), b=r\'\\\\d\')]"\n}\n{"ID": 2}'],
}
_SYNTAX = ["- ", ": ", "? ", "&a ", "*a", "<<: ", "!!int ", "!!map ", "!!seq ", "!!null ", "! "]
_SYNTAX += ["|", ">", "#", "---\n", "...\n", "\t", "  ", "\n", "\ufeff", '"\\ud83d"', *_FELDER]


def _pruefe_text(daten):
    """The first byte names the format."""
    datei = ablage("faelle" + _ENDUNGEN[sum(daten[:1]) % len(_ENDUNGEN)])
    datei.write_bytes(daten[1:])
    with suppress(Eingabefehler):
        lies_faelle(str(datei), _ANGEBOT, zum_senden=True)
    try:
        bestand = lies_bestand(str(datei))
    except Eingabefehler as fehler:
        if not re.match(rf"{re.escape(str(datei))}(, line \d+)?: \S", str(fehler)):
            raise
        return
    offene = [nummer for nummer, fall in enumerate(bestand.faelle) if fall.schleife]
    aenderungen = [Feldaenderung(nummer, "soll_gesamt", [RICHTIG]) for nummer in offene]
    bearbeitung = Bearbeitung(aenderungen, [{"id": "neu", "frage": "?"}])
    try:
        bestand.schreibe(datei, bearbeitung)
    except Eingabefehler:
        assert datei.read_bytes() == daten[1:]
    else:
        gemeinte = bestand.faelle_nach(datei, bearbeitung)
        assert normalform(lies_bestand(str(datei)).faelle) == normalform(gemeinte)


def _texte():
    for nummer, endung in enumerate(_ENDUNGEN):
        yield from (bytes([nummer]) + text.encode() for text in _GETIPPTE.get(endung, ()))
        for von in range(len(_FAELLE)):
            datei = ablage("saat" + endung)
            Fallbestand().schreibe(datei, Bearbeitung([], _FAELLE[von : von + 2]))
            yield bytes([nummer]) + datei.read_bytes()


def _pruefe_rundreise(daten):
    if not (eingabe := json_in(daten)):
        return
    try:
        faelle = faelle_aus_saetzen("", [Satz(1, wert) for wert in eingabe["faelle"]])
    except Eingabefehler:
        return
    for soll in (fall.ziel.soll_gesamt for fall in faelle if fall.ziel):
        if text := als_aufruftext(soll):
            assert normalform(soll_aus("soll", text)) == normalform(soll)
    for endung in _ENDUNGEN:
        datei = ablage("rundreise" + endung)
        try:
            Fallbestand().schreibe(datei, Bearbeitung([], eingabe["faelle"]))
        except Eingabefehler:
            assert "json" not in endung, "JSON holds any case"
            continue
        assert normalform(lies_bestand(str(datei)).faelle) == normalform(faelle)


FAELLE = Ziel(_pruefe_text, _texte, im_text(*_SYNTAX), roh=0.4)
RUNDREISE = Ziel(
    _pruefe_rundreise,
    lambda: (als_bytes({"faelle": [fall]}) for fall in _FAELLE),
    im_feld("faelle", _FELDER),
)
