"""Limits that bound time and memory per line. All lie far above real use."""

from analyse.fehler import Zeilenfehler

# A stream spends about 250 bytes on a token, so this holds a quarter of a million tokens.
MAX_ZEILE = 64 * 2**20
# Matching and diffing recurse, a few frames per level.
MAX_TIEFE = 100
MAX_PARALLEL = 1024
MAX_AUFRUFE = 2000
MAX_FEHLERTEXT = 2000
# YAML and CSV are held whole.
MAX_TEXTDATEI = 64 * 2**20

ZU_LANG = f"the line is longer than the limit of {MAX_ZEILE // 2**20} MiB"
ZU_TIEF = f"values are nested deeper than the limit of {MAX_TIEFE} levels"
ZU_VIELE = f"more calls than the limit of {MAX_AUFRUFE} per answer"


def pruefe_tiefe(wert: object, tiefe: int = 1) -> None:
    if isinstance(wert, dict):
        wert = wert.values()
    elif not isinstance(wert, list):
        return
    if tiefe > MAX_TIEFE:
        raise Zeilenfehler(ZU_TIEF)
    for teil in wert:
        if type(teil) is not str:
            pruefe_tiefe(teil, tiefe + 1)
