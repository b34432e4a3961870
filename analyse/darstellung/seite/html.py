"""One HTML file that needs no network and runs no script but its own."""

import base64
import hashlib
from functools import cache, partial
from importlib.resources import files

import jinja2
from markupsafe import Markup

from analyse.auswertung.seitendaten.seite import MAX_TEXT, Seitendaten
from analyse.darstellung import achsen, bericht, kennzahlen, kurve, schranke, wortlaut
from analyse.darstellung.bloecke import Ansicht
from analyse.darstellung.meldungen import in_worten
from analyse.darstellung.ratstexte import ratstext
from analyse.darstellung.seite import bedeutungen, daten, pfade, wechsel
from analyse.darstellung.seite.register import Register, ziel
from analyse.darstellung.seite.zahlen import zahlentafel
from analyse.darstellung.vergleich import eingriffe, einleitung, reihe, schlagzeile, verhalten
from analyse.darstellung.zeichen import entschaerfe

# They share one scope, and each may use those before it.
_SKRIPTE = (
    "daten elemente adresse suche liste reihen marken schritt kopf gespraeche rundenwahl fall start"
)
_STILE = "grund uebersicht liste fall"


def _dateien(muster: str, namen: str) -> str:
    pfade = (files(__package__) / muster.format(name) for name in namen.split())
    return "".join(pfad.read_text(encoding="utf-8") for pfad in pfade)


def _sichtbar(wert: object) -> object:
    return entschaerfe(wert) if isinstance(wert, str) and not isinstance(wert, Markup) else wert


@cache
def _umgebung() -> jinja2.Environment:
    """It holds nothing of a page, so the templates are compiled once for all."""
    umgebung = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "vorlagen"),
        autoescape=True,
        finalize=_sichtbar,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    umgebung.filters |= {
        "zahl": "{:,}".format,
        "prozent": wortlaut.prozent,
        "punkte": wortlaut.punkte,
        "sekunden": wortlaut.sekunden,
        "in_worten": in_worten,
        "ratstext": ratstext,
        "mit_kurzen_pfaden": pfade.mit_kurzen_pfaden,
        "bedeutung": lambda befund: bedeutungen.BEFUNDE[befund].kurz,
        "lage": lambda anteil: f"{100 * anteil:.2f}%",
    }
    return umgebung


def als_html(seite: Seitendaten, ansicht: Ansicht) -> str:
    register = Register(seite)
    skript = '"use strict";\n' + _dateien("skripte/{}.js", _SKRIPTE)
    kontext = {
        "seite": seite,
        "ergebnis": seite.ergebnis,
        "ansicht": ansicht,
        "kurznamen": daten.kurznamen(seite),
        "ziel": ziel,
        "gruppe": register.gruppe,
        "zahlentafel": zahlentafel(seite, register),
        "ohne_ordner": pfade.ohne_ordner(seite.ergebnis.laeufe),
        "w": wortlaut,
        "achsen": achsen,
        "aenderungen": eingriffe,
        "bericht": bericht,
        "einleitung": einleitung,
        "kennzahlen": kennzahlen,
        "kurve": kurve,
        "reihe": reihe,
        "schlagzeile": schlagzeile,
        "schrankenworte": schranke,
        "sprache": ansicht.sprache,
        "bedeutungen": bedeutungen,
        "BEFUNDE": bedeutungen.BEFUNDE,
        "verhalten": verhalten,
        "wechsel": wechsel,
    }
    return (
        _umgebung()
        .get_template("seite.html")
        .render(
            kontext,
            # Called last, when the templates have noted all their groups.
            verzeichnis=partial(daten.verzeichnis, seite, register, ansicht),
            gespraeche=daten.gespraeche(seite),
            max_text=MAX_TEXT,
            stil=Markup(_dateien("stile/{}.css", _STILE)),
            skript=Markup(skript),
            skripthash=base64.b64encode(hashlib.sha256(skript.encode()).digest()).decode(),
        )
    )
