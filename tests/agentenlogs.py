"""One synthetic conversation in the shapes that agents log it. Each gives a file's records."""

import json
import uuid
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

EIN, CACHE, AUS, KOSTEN = 100, 60, 7, 0.25  # of each answer
AUFTAKT = "You work in a shell."


@dataclass
class Befehl:
    text: str
    ausgabe: str = "ok"
    code: int = 0

    @property
    def argumente(self):
        return {"command": self.text}


@dataclass
class Zug:
    worte: str
    befehle: list = field(default_factory=list)


@dataclass
class Skript:
    frage: str
    zuege: list
    name: str = "aufgabe"

    @property
    def sitzung(self):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, self.name))

    def nummeriert(self):
        """Each answer with its calls by their ids."""
        for n, zug in enumerate(self.zuege):
            yield n, zug, {f"{self.name}_{n}_{k}": b for k, b in enumerate(zug.befehle)}


def _uhr():
    return (f"2026-01-01T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}.000Z" for n in count(0, 2))


def _claude(skript):
    """As newer versions do, a result follows its call at once, within the answer."""
    for n, zug, befehle in skript.nummeriert():
        zahlen = {"input_tokens": EIN - CACHE, "cache_read_input_tokens": CACHE}
        antwort = {"id": f"msg_{skript.name}_{n}", "role": "assistant", "model": "m"}
        block = {"type": "text", "text": zug.worte}
        aus = {"output_tokens": 1 if befehle else AUS}
        yield "assistant", antwort | {"content": [block], "usage": zahlen | aus}
        for kennung, b in befehle.items():
            block = {"type": "tool_use", "id": kennung, "name": "bash", "input": b.argumente}
            yield (
                "assistant",
                antwort | {"content": [block], "usage": zahlen | {"output_tokens": AUS}},
            )
            block = {"type": "tool_result", "tool_use_id": kennung, "content": b.ausgabe}
            yield "user", {"role": "user", "content": [block | {"is_error": bool(b.code)}]}


def claude_code(skript, **felder):
    zeilen, uhr = [("user", {"role": "user", "content": skript.frage}), *_claude(skript)], _uhr()
    kopf = {"sessionId": skript.sitzung, "isSidechain": False} | felder
    return [{"type": "queue-operation", "sessionId": kopf["sessionId"]}] + [
        kopf | {"type": art, "message": m, "uuid": f"{skript.name}{n}", "timestamp": next(uhr)}
        for n, (art, m) in enumerate(zeilen)
    ]


def claude_strom(skript):
    kopf, n = {"session_id": skript.sitzung}, len(skript.zuege)
    zahlen = {"input_tokens": n * (EIN - CACHE), "cache_read_input_tokens": n * CACHE}
    schluss = {"total_cost_usd": n * KOSTEN, "usage": zahlen | {"output_tokens": n * AUS}}
    return [
        kopf | {"type": "system", "subtype": "init", "mcp_servers": []},
        *(kopf | {"type": a, "message": m, "parent_tool_use_id": None} for a, m in _claude(skript)),
        kopf | {"type": "result", "subtype": "success"} | schluss,
    ]


def codex(skript, **kopf):
    def sage(rolle, text):
        teil = {"type": "input_text" if rolle == "user" else "output_text", "text": text}
        return "response_item", {"type": "message", "role": rolle, "content": [teil]}

    def zahlen(mal):
        werte = {"input_tokens": EIN, "cached_input_tokens": CACHE, "output_tokens": AUS}
        return {name: mal * wert for name, wert in werte.items()}

    zeilen = [
        ("session_meta", {"id": skript.sitzung, "base_instructions": {"text": AUFTAKT}} | kopf),
        sage("user", f"<environment_context><cwd>/{skript.name}</cwd></environment_context>"),
        sage("user", skript.frage),
        ("turn_context", {"model": "m"}),
    ]
    for n, zug, befehle in skript.nummeriert():
        info = {"total_token_usage": zahlen(n + 1), "last_token_usage": zahlen(1)}
        zeilen.append(sage("assistant", zug.worte))
        for kennung, b in befehle.items():
            aufruf = {"call_id": kennung, "name": "bash", "arguments": json.dumps(b.argumente)}
            zeilen.append(("response_item", {"type": "function_call"} | aufruf))
        zeilen.append(stand := ("event_msg", {"type": "token_count", "info": info}))
        for kennung, b in befehle.items():
            ausgabe = {"call_id": kennung, "output": f"Exit code: {b.code}\nOutput:\n{b.ausgabe}"}
            zeilen += [("response_item", {"type": "function_call_output"} | ausgabe), stand]
    uhr = _uhr()
    return [{"timestamp": next(uhr), "type": art, "payload": inhalt} for art, inhalt in zeilen]


def _atif(skript, version, schritte):
    alle = [{"source": "user", "message": skript.frage}, *schritte]
    kopf = {"schema_version": f"ATIF-v{version}", "session_id": skript.sitzung}
    agent = {"name": "agent", "version": "1", "model_name": "m"}
    return [kopf | {"agent": agent, "steps": [{"step_id": n} | s for n, s in enumerate(alle, 1)]}]


def _atif_schritt(n, text, befehle):
    zahlen = {"prompt_tokens": EIN, "completion_tokens": AUS, "cached_tokens": CACHE}
    aufrufe = [
        {"tool_call_id": kennung, "function_name": "bash", "arguments": b.argumente}
        for kennung, b in befehle.items()
    ]
    ergebnisse = [
        {"source_call_id": kennung, "content": b.ausgabe, "extra": {"is_error": bool(b.code)}}
        for kennung, b in befehle.items()
    ]
    schritt = {"source": "agent", "message": text, "metrics": zahlen | {"extra": {"anfrage": n}}}
    return schritt | (
        {"tool_calls": aufrufe, "observation": {"results": ergebnisse}} if befehle else {}
    )


def atif(skript):
    schritte = (_atif_schritt(n, zug.worte, befehle) for n, zug, befehle in skript.nummeriert())
    return _atif(skript, "1.8", (schritt | {"llm_call_count": 1} for schritt in schritte))


def atif_geteilt(skript):
    """As older converters write it: the words and each call are a step, with the same usage."""
    schritte = []
    for n, zug, befehle in skript.nummeriert():
        schritte.append(_atif_schritt(n, zug.worte, {}))
        schritte += (_atif_schritt(n, f"Executed bash {k}", {k: b}) for k, b in befehle.items())
    return _atif(skript, "1.2", schritte)


def _koerper(nachricht):
    zahlen = {"prompt_tokens": EIN, "completion_tokens": AUS, "cost": KOSTEN}
    zahlen["prompt_tokens_details"] = {"cached_tokens": CACHE, "audio_tokens": 0}
    wahl = {"index": 0, "logprobs": None, "finish_reason": "stop", "message": nachricht}
    return {"model": "m", "object": "chat.completion", "choices": [wahl], "usage": zahlen}


def _mini(skript, version, nachrichten):
    anfang = [{"role": "system", "content": AUFTAKT}, {"role": "user", "content": skript.frage}]
    info = {"exit_status": "Submitted", "submission": "diff", "model_stats": {}, "config": {}}
    kopf = {"trajectory_format": f"mini-swe-agent-{version}", "instance_id": skript.name}
    return [{"info": info, "messages": anfang + nachrichten} | kopf]


def mini_im_text(skript):
    """It takes one command an answer, and rejects any other."""
    nachrichten = []
    for zug in skript.zuege:
        bloecke = "".join(f"\n\n```bash\n{b.text}\n```" for b in zug.befehle)
        antwort, text = {"role": "assistant", "content": zug.worte + bloecke}, "Give ONE action."
        if len(zug.befehle) == 1:
            text = "<returncode>{0.code}</returncode>\n{0.ausgabe}".format(*zug.befehle)
        nachrichten.append(antwort | {"extra": {"response": _koerper(antwort)}})
        nachrichten.append({"role": "user", "content": text})
    return _mini(skript, "1", nachrichten)


def mini_nativ(skript):
    """An answer without a call is rejected, and is left only in the message that says so."""
    nachrichten = []
    for _, zug, befehle in skript.nummeriert():
        aufrufe = [
            {"id": kennung, "function": {"name": "bash", "arguments": json.dumps(b.argumente)}}
            for kennung, b in befehle.items()
        ]
        antwort = {"role": "assistant", "content": zug.worte, "tool_calls": aufrufe}
        extra = {"response": _koerper(antwort)}
        if not befehle:
            antwort, extra["interrupt_type"] = {"role": "user", "content": "Call!"}, "FormatError"
        nachrichten.append(antwort | {"extra": extra})
        nachrichten += (
            {
                "role": "tool",
                "tool_call_id": k,
                "content": b.ausgabe,
                "extra": {"returncode": b.code},
            }
            for k, b in befehle.items()
        )
    return _mini(skript, "1.1", [*nachrichten, {"role": "exit", "content": "diff"}])


def tau2(skript, lohn=1.0):
    zahlen = {"prompt_tokens": EIN, "completion_tokens": AUS}
    vom_nutzer = {"id": "u", "name": "restart_phone", "arguments": {}, "requestor": "user"}
    nachrichten = [
        {"role": "assistant", "content": "Hi! How can I help?", "cost": 0.0},
        {"role": "user", "content": skript.frage, "usage": zahlen, "cost": 9},
        {"role": "user", "tool_calls": [vom_nutzer], "usage": zahlen},
        {"role": "tool", "id": "u", "content": "No.", "requestor": "user", "error": True},
    ]
    for _, zug, befehle in skript.nummeriert():
        aufrufe = [{"id": k, "name": "bash", "arguments": b.argumente} for k, b in befehle.items()]
        antwort = {"role": "assistant", "content": zug.worte, "tool_calls": aufrufe or None}
        nachrichten.append(antwort | {"usage": zahlen, "cost": KOSTEN})
        nachrichten += (
            {"role": "tool", "id": kennung, "content": b.ausgabe, "error": bool(b.code)}
            for kennung, b in befehle.items()
        )
    lauf = {"id": skript.sitzung, "task_id": skript.name, "trial": 0, "messages": nachrichten}
    lauf |= {"termination_reason": "user_stop", "reward_info": {"reward": lohn}}
    info = {"num_trials": 1, "agent_info": {"llm": "m"}, "environment_info": {"policy": AUFTAKT}}
    return [{"info": info, "tasks": [{"id": skript.name}], "simulations": [lauf]}]


def sharegpt(skript):
    eintraege = [("human", skript.frage)]
    for zug in skript.zuege:
        aufrufe = [{"name": "bash", "arguments": b.argumente} for b in zug.befehle]
        eintraege.append(("function_call", json.dumps(aufrufe)) if aufrufe else ("gpt", zug.worte))
        eintraege += (("observation", b.ausgabe) for b in zug.befehle)
    return [{"conversations": [{"from": wer, "value": was} for wer, was in eintraege]}]


def versuch(name, lohn=1, **felder):
    """A Harbor trial's `result.json`."""
    kopf = {"task_name": name, "trial_name": f"{name}__x", "agent_info": {"name": "agent"}}
    return [
        kopf | {"verifier_result": None if lohn is None else {"rewards": {"reward": lohn}}} | felder
    ]


def speichere(pfad, saetze):
    """A document is indented, as the tools write theirs."""
    (pfad := Path(pfad)).parent.mkdir(parents=True, exist_ok=True)
    einzug = 2 if pfad.suffix == ".json" else None
    pfad.write_text("".join(json.dumps(satz, indent=einzug) + "\n" for satz in saetze))
    return str(pfad)
