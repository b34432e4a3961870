"""A long text as its start and its end. The page's `schritt.js` folds at the same places."""

from analyse.darstellung.sprache import anzahl

# The lines that stay at each end: of what the model was given or thought, and of what matters more.
BEIWERK, HAUPTSACHE = 4, 20
_ZEICHEN_JE_ZEILE = 100


def gefaltet(text: str, zeilen: int) -> str:
    """A text may be one huge line, so the characters are bounded too."""
    platz, rumpf = zeilen * _ZEICHEN_JE_ZEILE, text.rstrip()
    erste, letzte = rumpf[:platz].split("\n"), rumpf[-platz:].split("\n")
    kopf, ende = (
        "\n".join((erste[:-1] or erste)[:zeilen]),
        "\n".join((letzte[1:] or letzte)[-zeilen:]),
    )
    mitte = rumpf[len(kopf) : len(rumpf) - len(ende)]
    if len(mitte) <= platz and mitte.count("\n") <= zeilen + 1:
        return text
    ganze = mitte.startswith("\n") and mitte.endswith("\n") and mitte.count("\n") > 2
    menge = anzahl(mitte.count("\n") - 1, "line") if ganze else anzahl(len(mitte), "character")
    return f"{kopf}\n[... {menge} left out; --alle shows all ...]\n{ende}"
