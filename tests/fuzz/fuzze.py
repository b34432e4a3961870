"""Fuzzes a reader with atheris: `python -m tests.fuzz.fuzze ZIEL ORDNER -max_total_time=240`.

ORDNER keeps the corpus, seeded from the samples. Any exception but Eingabefehler is a finding.
A file in place of ORDNER is run once, which repeats a finding.
"""

import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["analyse"]):
    from analyse.fehler import Eingabewarnung
    from tests.fuzz import agenten, antworten, bfcl, faelle, importe, protokolle, schnitte

ZIELE = {
    "dialekte": antworten.DIALEKTE,
    "stroeme": antworten.STROEME,
    "protokolle": protokolle.PROTOKOLLE,
    "importe": importe.IMPORTE,
    "agenten": agenten.AGENTEN,
    "bfcl": bfcl.BFCL,
    "faelle": faelle.FAELLE,
    "rundreise": faelle.RUNDREISE,
    "schnitte": schnitte.SCHNITTE,
}


def fuzze(ziel, argumente):
    if not (ordner := Path(argumente[1])).is_file():
        ordner.mkdir(parents=True, exist_ok=True)
        for nummer, daten in enumerate(ziel.saat()):
            (ordner / f"saat-{nummer}").write_bytes(daten)
    warnings.simplefilter("ignore", Eingabewarnung)
    vorgaben = [f"-artifact_prefix={ordner}-", "-timeout=10", "-max_len=65536"]
    atheris.Setup(
        [argumente[0], *vorgaben, *argumente[1:]], ziel.pruefe, custom_mutator=ziel.mutiere
    )
    atheris.Fuzz()


if __name__ == "__main__":
    fuzze(ZIELE[sys.argv.pop(1)], sys.argv)
