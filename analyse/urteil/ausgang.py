"""Whether a line's round is judged by its log's outcome, or by its calls."""

from analyse.erwartung.erfolg import SOLL, Rundenausgang, ausgang_in
from analyse.protokoll.zeile import Zeile
from analyse.urteil.urteilsoptionen import Urteilsoptionen


def erfolg_fuer(zeile: Zeile, optionen: Urteilsoptionen) -> str | None:
    """A copy goes on with what it was made with."""
    damals = zeile.marke.erfolg if zeile.marke else None
    return optionen.erfolg or (SOLL if optionen.nach_faellen else damals)


def veroeffentlichter(zeile: Zeile, optionen: Urteilsoptionen) -> Rundenausgang | None:
    """What its log says, whether or not that decides."""
    if not zeile.veroeffentlicht:
        return None
    erfolg = erfolg_fuer(zeile, optionen)
    return ausgang_in(zeile.veroeffentlicht, None if erfolg == SOLL else erfolg)


def ausgang_von(zeile: Zeile, optionen: Urteilsoptionen) -> Rundenausgang | None:
    """None where the calls decide. A benchmark's reference is only one way to its outcome."""
    if not zeile.veroeffentlicht or (erfolg := erfolg_fuer(zeile, optionen)) == SOLL:
        return None
    erwartung, fall = zeile.erwartung, optionen.korrekturen.get(zeile.fall)
    eigenes = erwartung.ziel and erwartung.ziel.verlangt_etwas and not erwartung.ziel.referenz
    if erwartung.soll is not None or (fall and fall.verlangt_etwas):
        return None
    # What the log itself expects of the round gives way to a field that the user names.
    if eigenes and (erwartung.fremd or not erfolg):
        return None
    return veroeffentlichter(zeile, optionen)
