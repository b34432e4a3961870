"""The verdict on a round: one try at a case, as its steps in order.

The first failed step decides. Without one, the round has succeeded if any step had an expectation,
unless planned steps are missing: nobody knows how those would have ended, so it counts as a
request error.
"""

from collections.abc import Sequence

from msgspec import Struct

from analyse.begriffe import UNAUFFAELLIG, Befund


class Schritt(Struct, frozen=True):
    """What a round's verdict needs to know about one of its answers."""

    zuege_soll: int | None
    befund: Befund
    mit_soll: bool
    nur_im_text: bool


class Rundenurteil(Struct, frozen=True):
    befund: Befund
    entscheidend: int  # the index of the step that stands for the round
    mit_soll: bool
    unfertig: bool
    geliefert: bool  # it succeeded, and the application got every call as a call


def beurteile_runde(schritte: Sequence[Schritt]) -> Rundenurteil:
    mit_soll = any(schritt.mit_soll for schritt in schritte)
    for index, schritt in enumerate(schritte):
        if schritt.befund not in UNAUFFAELLIG:
            return Rundenurteil(schritt.befund, index, mit_soll, unfertig=False, geliefert=False)
    gelungene = [i for i, schritt in enumerate(schritte) if schritt.befund is Befund.GELUNGEN]
    index = gelungene[-1] if gelungene else len(schritte) - 1
    if len(schritte) < max(schritt.zuege_soll or 1 for schritt in schritte):
        return Rundenurteil(Befund.ANFRAGEFEHLER, index, mit_soll, unfertig=True, geliefert=False)
    geliefert = bool(gelungene) and not any(schritt.nur_im_text for schritt in schritte)
    return Rundenurteil(
        schritte[index].befund, index, mit_soll, unfertig=False, geliefert=geliefert
    )
