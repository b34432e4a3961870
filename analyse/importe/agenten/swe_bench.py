"""What SWE-bench's harness found of a trajectory's patch, from the reports that lie with it."""

import os
from pathlib import Path
from typing import Any

from analyse.erwartung.erfolg import als_wert
from analyse.importe.funde import Beilage
from analyse.importe.nachbarn import koepfe_in, objekt_aus
from analyse.schnittstellen.bausteine import als_objekt

# All JSON but trajectories, which end in `.traj.json`.
_UEBERSICHTEN = "*[!j].json"


def _ausgang(pfade: list[Path], geloest: Any) -> Beilage:
    return Beilage(list(map(str, pfade)), {"veroeffentlicht": {"resolved": als_wert(geloest)}})


def bericht_zu(datei: Path, fall: str, eingereicht: bool) -> Beilage:
    """Only within its own run's folder, and only one: any other may be of another run."""
    ausgabe = datei.parent.parent if datei.parent.name == fall else datei.parent
    logs = (ausgabe.parent if ausgabe.name == "trajs" else ausgabe) / "logs"
    orte = [logs, *logs.glob("run_evaluation/*/*")]
    ordner = [ort / fall for ort in orte if "/" not in fall and os.path.isdir(ort / fall)]
    if len(ordner) == 1 and (bericht := objekt_aus(ordner[0] / "report.json")):
        return _ausgang(ordner, als_objekt(bericht.get(fall, bericht)).get("resolved"))
    alle = koepfe_in(ausgabe, _UEBERSICHTEN).items()
    uebersichten = {p: u for p, u in alle if fall in (u.get("submitted_ids") or ())}
    if len(uebersichten) == 1:
        (pfad, uebersicht), *_ = uebersichten.items()
        return _ausgang([pfad], fall in (uebersicht.get("resolved_ids") or ()))
    # The harness writes no report on an empty patch.
    bewertet = not eingereicht and any(any(ort.glob("*/report.json*")) for ort in orte)
    return _ausgang([], False) if bewertet else Beilage()
