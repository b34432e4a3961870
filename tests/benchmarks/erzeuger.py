"""Seeded synthetic protocols for the benchmarks. Every line is distinct.

A quarter of the answers are wrong, 5 % are cut, 30 % come as text and 10 % are streamed.
"""

import json
import random
import uuid

from tests.drahtformate import Skizze, chat
from tests.saetze import BEISPIELE, aufruf, hermes

AUFTAKT = (BEISPIELE / "auftakt.txt").read_text().strip()
WORTE = [
    "Rückruf",
    "Angebot",
    "Termin",
    "Werft",
    "Lieferung",
    "prüfen",
    "Dienstag",
    "Vertrag",
    "Kunde",
    "morgen",
    "bitte",
]


def _werkzeuge():
    """Simhaven's eleven tools, described at the length that makes a full line 8 kB."""
    werkzeuge = json.loads((BEISPIELE / "werkzeuge.json").read_text())
    for werkzeug in werkzeuge:
        werkzeug["function"]["description"] += " Use it only when the request asks for it."
        for feld in werkzeug["function"]["parameters"]["properties"].values():
            feld["description"] += " Take it from the request as it stands there."
    return werkzeuge


WERKZEUGE = _werkzeuge()


def _soll(zufall):
    kontakt, text = (
        str(uuid.UUID(int=zufall.getrandbits(128))),
        " ".join(zufall.choices(WORTE, k=4)),
    )
    tag = f"2027-03-{zufall.randint(10, 28)}"
    alle = [
        aufruf("update_contact", contact_id=kontakt, status="kunde", notes=text),
        aufruf(
            "create_event", calendar="raum", title=text, start=f"{tag}T10:00", end=f"{tag}T11:00"
        ),
        aufruf(
            "move_event", event_id=f"t-{zufall.randrange(10**6)}", shift_min=zufall.randint(1, 99)
        ),
    ]
    return zufall.sample(alle, 2 if zufall.random() < 0.15 else 1)


def _verfaelscht(soll, zufall):
    erster, *weitere = soll
    if zufall.random() < 0.3:
        return [aufruf("list_calendars"), *weitere]
    falsch = {zufall.choice(list(erster["arguments"])): zufall.choice(WORTE)}
    return [aufruf(erster["name"], **erster["arguments"] | falsch), *weitere]


def _skizze(ist, zufall):
    geschnitten, als_text = zufall.random() < 0.05, zufall.random() < 0.3
    tokens, bis = (256, -9) if geschnitten else (zufall.randint(20, 120), None)
    if als_text:
        return Skizze(hermes(*ist)[: bis and -25], am_limit=geschnitten, tokens=tokens)
    paare = tuple((a["name"], json.dumps(a["arguments"], ensure_ascii=False)[:bis]) for a in ist)
    return Skizze(aufrufe=paare, am_limit=geschnitten, tokens=tokens)


def saetze(anzahl, tag, voll):
    """Runs with different tags share their cases and differ in their answers."""
    faelle, zufall = random.Random(0), random.Random(tag)
    for nummer in range(anzahl):
        soll = _soll(faelle)
        ist = _verfaelscht(soll, zufall) if zufall.random() < 0.25 else soll
        skizze = _skizze(ist, zufall)
        satz = {"tag": tag, "fall": f"fall-{nummer:07}", "stufe": f"S{nummer % 5 + 1}", "runde": 0}
        satz |= {"soll": soll, "dauer_s": round(zufall.lognormvariate(0.5, 0.6), 3), "fehler": None}
        gelesen = [] if skizze.am_limit else ist
        satz |= {
            "roh_inhalt": skizze.text[:400],
            "finish_reason": "length" if skizze.am_limit else "stop",
        }
        satz |= {"ist": gelesen, "form_ok": not skizze.am_limit, "gelungen": gelesen == soll}
        satz |= {
            "treffer": sum(a in soll for a in gelesen),
            "schritte_soll": len(soll),
            "schritte_ist": len(gelesen),
        }
        if voll:
            frage = f"Bitte erledige Auftrag {nummer}: {soll[0]['arguments']}"
            nachrichten = [
                {"role": "system", "content": AUFTAKT},
                {"role": "user", "content": frage},
            ]
            anfrage = {"model": "m", "messages": nachrichten, "tools": WERKZEUGE, "max_tokens": 256}
            satz = {"format": 1, "lauf": {"id": tag, "parallel": 1, "meta": {}}, **satz}
            satz |= {"pfad": "/v1/chat/completions", "status": 200, "anfrage": anfrage}
            satz["antwort"] = chat(skizze, strom=zufall.random() < 0.1)
        yield satz


def protokoll(ordner, anzahl, tag, voll=True):
    pfad = ordner / f"{'voll' if voll else 'kurs'}-{anzahl}-{tag}.jsonl"
    if not pfad.exists():
        with (entwurf := pfad.with_suffix(".teil")).open("w", encoding="utf-8") as datei:
            datei.writelines(
                json.dumps(s, ensure_ascii=False) + "\n" for s in saetze(anzahl, tag, voll)
            )
        entwurf.rename(pfad)
    return pfad
