"""A real HTTP server on loopback that stands in for a model and injects faults."""

import contextlib
import gzip
import json
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import zstandard

from tests import drahtformate
from tests.drahtformate import Skizze

RICHTIG = Skizze(aufrufe=(("notiere", '{"status": "kunde"}'),))
_FORMATE = {
    **dict.fromkeys(("/messages", "awPredict", "/invoke"), drahtformate.anthropic),
    "/responses": drahtformate.responses,
    "/v2/chat": drahtformate.cohere,
    "/chat": drahtformate.ollama,
    "enerateContent": drahtformate.gemini,
    "/converse": drahtformate.bedrock,
    "/interactions": drahtformate.interactions,
}


@dataclass
class Erwiderung:
    """`reisst` drops the connection after half the body; `halt` holds a stream's second half."""

    koerper: str | bytes = ""
    status: int = 200
    kopf: dict = field(default_factory=dict)
    warten: float = 0
    reisst: bool = False
    gepackt: bool = False
    halt: threading.Event | None = None


@dataclass
class Eingang:
    pfad: str
    kopf: dict
    koerper: dict


def fehler(status, meldung, **kopf):
    return Erwiderung(json.dumps({"error": {"message": meldung}}), status, kopf)


def freier_port():
    with socket.create_server(("127.0.0.1", 0)) as frei:
        return frei.getsockname()[1]


class Schleuse:
    """An answer that is held back until `oeffne`."""

    def __init__(self, antwort=RICHTIG):
        self._antwort, self._da, self._offen = antwort, threading.Semaphore(0), threading.Event()
        self.oeffne = self._offen.set

    def __call__(self, _eingang):
        self._da.release()
        self._offen.wait(30)
        return self._antwort

    def erwarte(self, anfragen=1):
        assert all(self._da.acquire(timeout=30) for _ in range(anfragen))


class _Bedienung(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._sende(Erwiderung('{"data": []}'))

    def do_POST(self):
        daten = self.rfile.read(int(self.headers["content-length"]))
        gepackt = self.headers["content-encoding"] == "zstd"
        koerper = json.loads(zstandard.decompress(daten) if gepackt else daten)
        eingang = Eingang(self.path, {n.lower(): w for n, w in self.headers.items()}, koerper)
        with self.server.besucht(eingang), contextlib.suppress(ConnectionError):
            self._sende(self.server.erwiderung(eingang))

    def _sende(self, erwiderung):
        time.sleep(erwiderung.warten)
        daten = (
            erwiderung.koerper
            if isinstance(erwiderung.koerper, bytes)
            else erwiderung.koerper.encode()
        )
        strom = daten.startswith((b"data:", b"event:"))
        kopf = {"content-type": "text/event-stream" if strom else "application/json"}
        if erwiderung.gepackt:
            daten, kopf["content-encoding"] = gzip.compress(daten), "gzip"
        self.send_response(erwiderung.status)
        for name, wert in (kopf | {"content-length": len(daten)} | erwiderung.kopf).items():
            self.send_header(name.replace("_", "-"), wert)
        self.end_headers()
        self.wfile.write(daten[: len(daten) // 2])
        if erwiderung.halt:
            erwiderung.halt.wait(30)
        if erwiderung.reisst:
            self.close_connection = True
        else:
            self.wfile.write(daten[len(daten) // 2 :])


class Attrappe(ThreadingHTTPServer):
    """Answers from `folge` while it lasts, then from `sonst`: Skizze, Erwiderung or function."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Bedienung)
        self.ursprung = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.ursprung}/v1"
        self.folge, self.sonst, self.eingaenge = [], RICHTIG, []
        self.hoechstens_zugleich, self._zugleich, self._sperre = 0, 0, threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose here."""

    @contextlib.contextmanager
    def besucht(self, eingang):
        with self._sperre:
            self.eingaenge.append(eingang)
            self._zugleich += 1
            self.hoechstens_zugleich = max(self.hoechstens_zugleich, self._zugleich)
        yield
        with self._sperre:
            self._zugleich -= 1

    def erwiderung(self, eingang):
        with self._sperre:
            plan = self.folge.pop(0) if self.folge else self.sonst
        plan = plan(eingang) if callable(plan) else plan
        if isinstance(plan, Erwiderung):
            return plan
        pfad = eingang.pfad.partition("?")[0]
        schreibe = next(
            (f for ende, f in _FORMATE.items() if pfad.endswith(ende)), drahtformate.chat
        )
        return Erwiderung(schreibe(plan, bool(eingang.koerper.get("stream"))))
