"""Measures whole processes, with their children. Needs Linux's /proc."""

import os
import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Messung:
    wand_s: float
    cpu_s: float
    speicher_mb: float
    spanne: str = ""


def programm(name, *argumente):
    return [str(Path(sys.executable).with_name(name)), *map(str, argumente)]


def _speicher_kb(pid):
    """Resident memory of a process and all its descendants, added up."""
    summe = 0
    with suppress(OSError):
        summe += (
            int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGESIZE")
            // 1024
        )
        for kinder in Path(f"/proc/{pid}/task").glob("*/children"):
            summe += sum(map(_speicher_kb, kinder.read_text().split()))
    return summe


def miss_einmal(befehl):
    # Neither an earlier output nor its way to the disk belongs to this measurement.
    if "-o" in befehl:
        Path(befehl[befehl.index("-o") + 1]).unlink(missing_ok=True)
    os.sync()
    umgebung = {n: w for n, w in os.environ.items() if n != "PYTHONDONTWRITEBYTECODE"}
    start, spitzen, fertig = time.perf_counter(), [0], threading.Event()
    prozess = subprocess.Popen(
        befehl, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=umgebung
    )

    def beobachte():
        while not fertig.wait(0.05):
            spitzen.append(_speicher_kb(prozess.pid))

    threading.Thread(target=beobachte).start()
    _, status, verbrauch = os.wait4(prozess.pid, 0)
    wand = time.perf_counter() - start
    fertig.set()
    prozess.returncode = status
    if status:
        sys.exit(f"failed: {befehl}")
    return Messung(wand, verbrauch.ru_utime + verbrauch.ru_stime, max(spitzen) * 1024 / 1e6)


def miss(befehle):
    """Medians of times and the peak of memory. The commands take turns, five or for a minute."""
    laeufe, ende = [], time.monotonic() + 60
    while len(laeufe) < 5 and time.monotonic() < ende:
        laeufe.append({name: miss_einmal(befehl) for name, befehl in befehle.items()})
    return {
        name: Messung(
            statistics.median(lauf[name].wand_s for lauf in laeufe),
            statistics.median(lauf[name].cpu_s for lauf in laeufe),
            max(lauf[name].speicher_mb for lauf in laeufe),
            " to ".join(f"{f(lauf[name].wand_s for lauf in laeufe):.2f}" for f in (min, max)),
        )
        for name in befehle
    }


def drucke(titel, messungen, bezug=None):
    print(f"\n{titel}")
    for name, m in messungen.items():
        faktor = f"{m.wand_s / messungen[bezug].wand_s:7.2f} x" if bezug else ""
        print(
            f"  {name:28}{m.wand_s:8.2f} s {m.cpu_s:8.2f} CPU s {m.speicher_mb:6.0f} MB{faktor}"
            f"  ({m.spanne})",
            flush=True,
        )
