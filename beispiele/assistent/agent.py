"""The loop: ask the model, execute its calls, and ask again until it answers in words."""

import json
from datetime import date
from pathlib import Path
from typing import Any

from openai import OpenAI

from beispiele.simhaven.welt import Welt, neue_welt, rufe_auf

MODELL = "granite-4.0-350m"
MAX_ZUEGE = 6


def lies_auftakt(fassung: str) -> str:
    text = Path(__file__).with_name(f"auftakt_{fassung}.txt").read_text(encoding="utf-8")
    return text.strip().format(heute=date.today())


def _angebot(welt: Welt) -> list[Any]:
    funktionen = (
        {"name": name, "description": werkzeug.beschreibung, "parameters": werkzeug.schema}
        for name, werkzeug in welt.items()
    )
    return [{"type": "function", "function": funktion} for funktion in funktionen]


def beantworte(client: OpenAI, auftakt: str, frage: str) -> str:
    welt = neue_welt()
    verlauf: list[Any] = [
        {"role": "system", "content": auftakt},
        {"role": "user", "content": frage},
    ]
    for _ in range(MAX_ZUEGE):
        antwort = client.chat.completions.create(
            model=MODELL, messages=verlauf, tools=_angebot(welt), temperature=0, max_tokens=256
        )
        nachricht = antwort.choices[0].message
        if not nachricht.tool_calls:
            return nachricht.content or ""
        verlauf.append(nachricht.model_dump(exclude_none=True))
        for aufruf in nachricht.tool_calls:
            assert aufruf.type == "function"
            argumente = json.loads(aufruf.function.arguments)
            ergebnis, _ = rufe_auf(welt, aufruf.function.name, argumente)
            verlauf.append({"role": "tool", "tool_call_id": aufruf.id, "content": ergebnis})
    return "I could not finish this."
