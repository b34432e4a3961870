"""Mutations that leave JSON as JSON, since damaged bytes seldom get past recognition."""

import json
from contextlib import suppress
from functools import reduce

from tests.analyse.dialekte.schreibweisen import SPLITTER

ZAHLEN = [0, 1, -1, 2, 1.5, -0.0, 200, 404, 2**31, -(2**31), 2**63, 2**64, -(2**70), 10**400]
ZAHLEN += [1e-300, 1e18, 1e308, -1e308, float("nan"), float("inf")]
TEXTE = ["", " ", "x", "0", "-1", "1e999", "9" * 30, "²", "\0", "\ud83d", "\udc80", "\x85", "\r"]
TEXTE += ["{", "[]", "{}", "null", "[1]", '"', "a\nb", "http://[", "0001-01-01T00:00:00+23:00"]
WERTE = [None, True, False, [], {}, [[]], [{}], [None], ["x"], [1, 2], {"x": None}, {"\ud83d": 1}]
WERTE += [{"$optional": None}, {"$regex": "("}, {"$eins_von": []}, {"name": {}}]
_TIEFEN = (1, 1, 2, 60, 97, 101, 300)


def json_in(text):
    """The list or object that a text holds, or None."""
    with suppress(ValueError, RecursionError):
        if isinstance(wert := json.loads(text), dict | list):
            return wert
    return None


def als_bytes(wert):
    return json.dumps(wert).encode()


def _stellen(wert):
    """Every member at any depth, as its container and its key."""
    offene, stellen = [wert], []
    while offene:
        if isinstance(teil := offene.pop(), dict | list):
            for name in teil if isinstance(teil, dict) else range(len(teil)):
                stellen.append((teil, name))
                offene.append(teil[name])
    return stellen


def verformter_text(text, zufall, splitter=(*SPLITTER, *TEXTE)):
    """JSON within it, whole or on a line as in a stream, mostly stays JSON."""
    zeilen = [text] if json_in(text) else text.split("\n")
    nummer = zufall.randrange(len(zeilen))
    kopf = "data: " if zeilen[nummer].startswith("data: ") else ""
    if (wert := json_in(zeilen[nummer].removeprefix(kopf))) and zufall.random() < 0.85:
        zeilen[nummer] = kopf + json.dumps(verformt(wert, zufall))
    elif zeilen[1:] and zufall.random() < 0.4:
        zeilen[nummer : nummer + 1] = zufall.choices(zeilen, k=zufall.randrange(3))
    else:
        von = zufall.randint(0, len(text))
        rest = text[von + zufall.choice([0, 0, 1, 5, len(text)]) :]
        return text[:von] + zufall.choice(splitter) + rest
    return "\n".join(zeilen)


def _ersatz(wert, stellen, zufall):
    art = zufall.randrange(10)
    if art < 5 and isinstance(wert, str):
        return verformter_text(wert, zufall)
    if art < 5 and isinstance(wert, int | float):
        return zufall.choice(ZAHLEN)
    if art == 5:
        behaelter, name = zufall.choice(stellen)
        return behaelter[name]
    if art == 6:
        huelle = zufall.choice([lambda innen, _: [innen], lambda innen, _: {"x": innen}])
        return reduce(huelle, range(zufall.choice(_TIEFEN)), wert)
    if art == 7 and zufall.random() < 0.3:
        return json.dumps(wert)
    return zufall.choice(zufall.choice([ZAHLEN, TEXTE, WERTE, WERTE]))


def verformt(wert, zufall, namen=()):
    """Changes one member in place. `namen` are keys that the reader knows and a sample may lack."""
    if not (stellen := _stellen(wert)):
        return wert
    # Most of a real log is read by no one.
    bekannte = set(namen)
    (behaelter, name), *_ = zufall.choices(stellen, [1 + 4 * (n in bekannte) for _, n in stellen])
    art = zufall.randrange(10)
    if art == 0:
        del behaelter[name]
        return wert
    with suppress(RecursionError):
        neuer = behaelter[name] if art == 1 else _ersatz(behaelter[name], stellen, zufall)
        neuer = json.loads(json.dumps(neuer))
        if art > 2:
            behaelter[name] = neuer
        elif isinstance(behaelter, list):
            behaelter.insert(zufall.randint(0, len(behaelter)), neuer)
        else:
            anderer = str(zufall.choice(stellen)[1])
            behaelter[zufall.choice(zufall.choice([namen or TEXTE, [anderer]]))] = neuer
    return wert


def im_feld(feld, namen=()):
    """A mutator for an input that is a JSON object, of which only this field may change."""

    def verforme(daten, zufall):
        with suppress(RecursionError):
            if eingabe := json_in(daten):
                for _ in range(zufall.choice([1, 1, 2, 4])):
                    verformt(eingabe[feld], zufall, namen)
                return als_bytes(eingabe)
        return daten

    return verforme


def als_text(daten):
    return daten.decode(errors="surrogateescape")


def im_text(*splitter):
    """A mutator for an input that is text."""

    def verforme(daten, zufall):
        with suppress(RecursionError):
            text = verformter_text(als_text(daten), zufall, (*splitter, *SPLITTER, *TEXTE))
            return text.encode(errors="replace")
        return daten

    return verforme
