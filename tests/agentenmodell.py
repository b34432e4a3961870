"""A mock model for real agent frameworks: it looks an order up and has it refunded.

It goes by the system prompt, and by which of its tools' results a request shows.
"""

import asyncio
import json
import random
import re

from tests.attrappe import Erwiderung

AUFTAKTE = {
    "desk": "You are the front desk. Look the order up, then ask billing.",
    "dispatcher": "You are the dispatcher. Ask the warehouse and billing at once.",
    "triage": "You do triage. Look the order up, then hand over to billing.",
    "clerk": "You are a clerk. Look the order up, and refund it.",
    "billing": "You are billing. Refund what you are asked to.",
    "stock": "You are the warehouse. Look orders up.",
    "guard": "Say whether the message is about our shop.",
}
# The orders of the tasks that run at once: alone, again, and beside others and their like.
WELLEN = ([101], [101], [101, 102, 103, 103], [102, 103])


def aufgabe(nummer):
    return f"Order {nummer} arrived broken, and I want my money back."


async def stelle_aufgaben(frage):
    for welle in WELLEN:
        await asyncio.gather(*(frage(aufgabe(nummer)) for nummer in welle))


def get_order(order: int) -> str:
    """Look an order up."""
    return f"Order {order} was delivered."


def refund(order: int) -> str:
    """Refund an order."""
    return f"Order {order} is refunded."


def _plan(werkzeuge, verlauf):
    """Words, or pairs of a tool and its arguments."""
    nummer = int(re.search(r"[Oo]rder (1\d\d)", verlauf)[1])
    if not werkzeuge:
        if AUFTAKTE["guard"] in verlauf:
            return "Yes."
        return f"The customer wants money back for order {nummer}, which was looked up."
    auftraege = {
        "ask_stock": {"input": f"Find out what became of order {nummer}."},
        "ask_billing": {"input": f"Please pay back order {nummer} in full."},
    }
    erstattet = "is refunded" in verlauf or "paid back" in verlauf
    if "get_order" in werkzeuge and not ("was delivered" in verlauf or erstattet):
        return [("get_order", {"order": nummer})]
    if werkzeuge == ["get_order"]:
        return f"Our records show that order {nummer} has arrived."
    if erstattet:
        wer = "Billing has" if werkzeuge == ["refund"] else "Sorry for that. We have"
        return f"{wer} paid back order {nummer}."
    weitere = (name for name in werkzeuge if name != "get_order")
    sonst = {"refund": {"order": nummer}}
    return [(name, (auftraege | sonst).get(name, {})) for name in weitere]


def _chat(kennung, worte, aufrufe):
    nachricht = {"role": "assistant", "content": worte}
    if aufrufe:
        nachricht["tool_calls"] = [
            {"id": id, "type": "function", "function": aufruf} for id, aufruf in aufrufe.items()
        ]
    wahl = {"index": 0, "message": nachricht, "finish_reason": "tool_calls" if aufrufe else "stop"}
    verbrauch = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    huelle = {"id": f"chatcmpl-{kennung}", "object": "chat.completion", "created": 1, "model": "m"}
    return huelle | {"choices": [wahl], "usage": verbrauch}


def _responses(kennung, worte, aufrufe):
    inhalt = [{"type": "output_text", "text": worte, "annotations": []}]
    eintraege = [
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, **aufruf}
        for id, aufruf in aufrufe.items()
    ] or [{"type": "message", "id": f"msg_{kennung}", "role": "assistant", "content": inhalt}]
    huelle = {"id": f"resp_{kennung}", "object": "response", "created_at": 1, "model": "m"}
    fertig = {"status": "completed"}
    return huelle | fertig | {"output": [eintrag | fertig for eintrag in eintraege]}


class Agentenmodell:
    """For `Attrappe.sonst`. Its delays make tasks that run at once overtake each other."""

    def __init__(self, max_warten_s=0.05):
        self._zufall, self._max_warten_s = random.Random(1), max_warten_s

    def __call__(self, eingang):
        anfrage = dict(eingang.koerper)
        werkzeuge = [w.get("function", w)["name"] for w in anfrage.pop("tools", None) or ()]
        plan = _plan(werkzeuge, json.dumps(anfrage))
        worte, paare = (plan, []) if isinstance(plan, str) else (None, plan)
        kennung = f"{self._zufall.getrandbits(80):020x}"
        aufrufe = {
            f"call_{kennung}{n}": {"name": name, "arguments": json.dumps(argumente)}
            for n, (name, argumente) in enumerate(paare)
        }
        schreibe = _responses if eingang.pfad.endswith("/responses") else _chat
        warten = self._zufall.uniform(0, self._max_warten_s)
        return Erwiderung(json.dumps(schreibe(kennung, worte, aufrufe)), warten=warten)
