"""Makes the Inspect logs in this folder: the real inspect-ai against a scripted local server.

The answers are synthetic. Run it from this folder, with inspect-ai and openai installed.
"""

import json
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import tool

LANG = "Rückruf am Dienstag wegen des Angebots. " * 8
GRENZE = 64


def aufruf(notiz):
    return {"name": "notiere", "arguments": {"notiz": notiz}}


# question: (id, target, arguments or words, stop reason)
SKRIPT = {
    "Notiere a.": ("richtig", [aufruf("a")], '{"notiz": "a"}', "tool_calls"),
    "Notiere b.": ("falsch", [aufruf("b")], '{"notiz": "x"}', "tool_calls"),
    "Notiere c.": ("repariert", [aufruf("c")], "c", "tool_calls"),
    "Notiere d.": ("geschnitten", [aufruf("d")], '{"notiz": "', "length"),
    f"Notiere: {LANG}": ("lang", [aufruf(LANG)], json.dumps({"notiz": LANG}), "tool_calls"),
    "Wie ist das Wetter?": ("worte", [], "Das weiß ich nicht.", "stop"),
    "Notiere e.": ("ohne_ziel", "irgendein Text", '{"notiz": "e"}', "tool_calls"),
    "Notiere f.": ("ausfall", [aufruf("f")], None, None),
}


def antwort(nachrichten):
    _, _, ausgabe, stopp = SKRIPT[nachrichten[1]["content"]]
    if stopp is None:
        return 404, {"error": {"message": "scripted failure", "type": "not_found_error"}}
    if nachrichten[-1]["role"] == "tool":
        ausgabe, stopp = "Erledigt.", "stop"
    funktion = {"name": "notiere", "arguments": ausgabe}
    aufrufe = {"tool_calls": [{"id": "c1", "type": "function", "function": funktion}]}
    nachricht = {"role": "assistant", **({"content": ausgabe} if stopp == "stop" else aufrufe)}
    tokens = GRENZE if stopp == "length" else 12
    return 200, {
        "id": "r1",
        "object": "chat.completion",
        "created": 0,
        "model": "attrappe",
        "choices": [{"index": 0, "message": nachricht, "finish_reason": stopp}],
        "usage": {"prompt_tokens": 9, "completion_tokens": tokens, "total_tokens": 9 + tokens},
    }


class Attrappe(BaseHTTPRequestHandler):
    def do_POST(self):
        anfrage = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status, koerper = antwort(anfrage["messages"])
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(koerper).encode())

    def log_message(self, *_):
        pass


@tool
def notiere():
    async def execute(notiz: str):
        """Store a note.

        Args:
            notiz: The note.
        """
        return "stored"

    return execute


def erzeuge(port, name, roh, schleife="loop"):
    proben = [
        Sample(frage, id=kennung, target=ziel if isinstance(ziel, str) else json.dumps(ziel))
        for frage, (kennung, ziel, _, _) in SKRIPT.items()
    ]
    schritte = [system_message("Use the tools. " * 10), use_tools(notiere()), generate(schleife)]
    with tempfile.TemporaryDirectory(prefix="logs", dir=".") as ordner:
        (log,) = eval(
            Task(proben, solver=schritte, scorer=includes(), name="notizen"),
            model="openai-api/lokal/attrappe",
            model_base_url=f"http://127.0.0.1:{port}/v1",
            epochs=2,
            max_tokens=GRENZE,
            fail_on_error=False,
            log_model_api=roh,
            log_dir=ordner,
            log_format=name.rpartition(".")[2],
            display="none",
        )
        log = read_eval_log(log.location)
    # Tracebacks hold the paths of whoever ran this.
    for probe in log.samples:
        for teil in (
            probe.error,
            *probe.events,
            *(getattr(e, "error", None) for e in probe.events),
        ):
            if getattr(teil, "traceback", None):
                teil.traceback = teil.traceback_ansi = ""
    write_eval_log(log, name)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Attrappe)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    erzeuge(server.server_port, "roh.eval", roh=True)
    erzeuge(server.server_port, "roh.json", roh=True, schleife="none")
    erzeuge(server.server_port, "ohne_roh.eval", roh=False)
