"""Checks that the files have the field which `--erfolg` names."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from analyse.erwartung.erfolg import als_wert, felder_in, lies_erfolg
from analyse.fehler import Eingabefehler, Zeilenfehler
from analyse.protokoll.quelle import Quelle
from analyse.protokoll.zeile import lies_zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen

_MAX_GENANNTE = 30


def pruefe_erfolg(optionen: Urteilsoptionen, quellen: Iterable[Quelle]) -> None:
    """Mostly, the first line has it."""
    if not optionen.mit_eigenem_erfolg:
        return
    gesucht, namen = lies_erfolg(optionen.erfolg).feld, dict[str, None]()
    for quelle in quellen:
        for roh in quelle.alle_zeilen():
            with suppress(Zeilenfehler, Eingabefehler):
                felder = felder_in(lies_zeile(quelle.als_utf8(roh)).veroeffentlicht)
                namen |= {name: None for name, w in felder.items() if als_wert(w) is not None}
            if gesucht in namen:
                return
    genannte = ", ".join(islice(namen, _MAX_GENANNTE)) + ", ..." * (len(namen) > _MAX_GENANNTE)
    vorhanden = f"there are: {genannte}" if namen else "none has any outcome or score"
    raise Eingabefehler(f"--erfolg: no record has a number or truth value {gesucht}; {vorhanden}")
