"""From a test's name, markers and flags to its recording and its rules."""

import hashlib
import re
from pathlib import Path
from typing import Any

import pytest

from analyse.erwartung.projektdatei import Vorgaben, lies_vorgaben
from analyse.fehler import Eingabefehler
from aufnahme.pytestplugin.testtransport import Testtransport, scheitere

_MAX_NAME = 100
_ANGABEN = ("lauf", "frei", "fehlschlag", "ignoriere", "maskiere", "innen")


def _eigene_datei(test: pytest.Item) -> Path:
    """Names that a file system could confuse, or not take, get a checksum."""
    klassen = [knoten.name for knoten in test.listchain() if isinstance(knoten, pytest.Class)]
    name = ".".join([*klassen, test.name])
    schlicht = re.sub(r"[^\w-]+", "-", name, flags=re.ASCII).strip("-")[:_MAX_NAME]
    if schlicht.lower() != name:
        schlicht += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return test.path.parent / "aufnahmen" / test.path.stem / f"{schlicht}.jsonl"


def _angaben(test: pytest.Item) -> dict[str, Any]:
    """The nearest marker wins."""
    angaben: dict[str, Any] = {}
    for marke in test.iter_markers("wiedergabe"):
        if marke.args[1:] or marke.kwargs.keys() - _ANGABEN:
            raise Eingabefehler(f"the marker `wiedergabe` takes only {', '.join(_ANGABEN)}")
        angaben = dict(zip(_ANGABEN, marke.args, strict=False)) | dict(marke.kwargs) | angaben
    return angaben


def _vorgaben(test: pytest.Item) -> Vorgaben:
    """The nearest from the test's folder up to pytest's root, wherever pytest was started."""
    ordner = [o for o in test.path.parents if o.is_relative_to(test.config.rootpath)]
    gefundene = (vorgaben for vorgaben in map(lies_vorgaben, ordner) if vorgaben.datei)
    return next(gefundene, None) or lies_vorgaben(test.config.invocation_params.dir)


def transport_fuer(request: pytest.FixtureRequest) -> Testtransport:
    test, flagge = request.node, request.config.getoption
    try:
        angaben = _angaben(test)
        lauf, innen = angaben.pop("lauf", None), angaben.pop("innen", None)
        datei = test.path.parent / lauf if lauf else _eigene_datei(test)
        # A run that a marker names may be shared, so no test overwrites it.
        neu = flagge("neu_aufnehmen") or (flagge("aufnehmen") and not datei.exists())
        regeln = _vorgaben(test).regeln(**angaben)
        return Testtransport(datei, regeln, bool(neu and not lauf), innen, eigene=not lauf)
    except Eingabefehler as fehler:
        meldung = str(fehler)
    scheitere(meldung)
