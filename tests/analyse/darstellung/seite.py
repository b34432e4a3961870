"""The example runs, two windows, and what an open page shows."""

from tests.saetze import BEISPIELE

PAAR = (BEISPIELE / "alt.jsonl", BEISPIELE / "neu.jsonl")
AGENT = (BEISPIELE / "agent" / "alt.jsonl", BEISPIELE / "agent" / "neu.jsonl")
TELEFON, BILDSCHIRM = {"width": 390, "height": 844}, {"width": 1280, "height": 800}


def namen(seite):
    return seite.locator(".fall td > a").all_inner_texts()


def reihen(seite):
    """The open case's rows of steps, as the text of each cell."""
    return seite.locator(".reihe:has(.schritt)").evaluate_all(
        "reihen => reihen.map(reihe => [...reihe.children].map(zelle => zelle.innerText))"
    )


def ueberstand(seite):
    return seite.evaluate(
        "[document.documentElement, feld('fall')].map(e => e.scrollWidth - e.clientWidth)"
    )
