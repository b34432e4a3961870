"""What `proxy` and `wiedergabe` share: the socket, and the guards in front of every request."""

import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from urllib.parse import urlsplit

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from analyse.befehle.konsole import melde
from analyse.fehler import Eingabefehler
from aufnahme.austausch import eigener_fehler
from aufnahme.verbindung import ist_loopback

MAX_KOERPER = 16 * 2**20

Bedienung = Callable[[Request, bytes], Response]


def fehlerantwort(status: int, meldung: str) -> Response:
    return Response(eigener_fehler(meldung), status, media_type="application/json")


def _nennt_diesen_rechner(url: str) -> bool:
    try:
        return ist_loopback(urlsplit(url).hostname)
    except ValueError:
        return False


class _Pforte:
    def __init__(self, bediene: Bedienung, nur_lokal: bool) -> None:
        self._bediene, self._nur_lokal = bediene, nur_lokal

    async def _antwort(self, anfrage: Request) -> Response:
        # A web page can reach 127.0.0.1 too, by its own name or across origins.
        orte = [f"//{anfrage.headers.get('host', '')}", *anfrage.headers.getlist("origin")]
        if self._nur_lokal and not all(map(_nennt_diesen_rechner, orte)):
            return fehlerantwort(403, "the Host or Origin header does not name this machine")
        koerper, angekuendigt = bytearray(), int(anfrage.headers.get("content-length", 0))
        if angekuendigt <= MAX_KOERPER:
            async for stueck in anfrage.stream():
                koerper += stueck
                if len(koerper) > MAX_KOERPER:
                    break
        if max(angekuendigt, len(koerper)) > MAX_KOERPER:
            return fehlerantwort(
                413, f"the body is larger than the limit of {MAX_KOERPER // 2**20} MiB"
            )
        return self._bediene(anfrage, bytes(koerper))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await (await self._antwort(Request(scope, receive)))(scope, receive, send)


def lausche(host: str, port: int) -> socket.socket:
    try:
        familie = socket.AF_INET6 if ":" in host else socket.AF_INET
        anschluss = socket.create_server((host, port), family=familie, backlog=2048)
    except OSError as fehler:
        raise Eingabefehler(f"cannot listen on {host}, port {port}: {fehler.strerror}") from None
    # Connections inherit this; without it, small pieces of a stream wait 40 ms for each other.
    anschluss.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return anschluss


def adresse(anschluss: socket.socket) -> str:
    host, port = anschluss.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    """The first signal lets the answers in flight arrive, and the second ends at once."""

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.force_exit, self.should_exit = self.should_exit, True
        if self.force_exit:
            for aufgabe in self.server_state.tasks:
                aufgabe.get_loop().call_soon_threadsafe(aufgabe.cancel)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if offene := len(self.server_state.tasks):
            melde(f"Stopping. Waiting for the answers in flight ({offene}); Ctrl-C ends at once.")
        await super().shutdown(sockets)


def diene(anschluss: socket.socket, bediene: Bedienung) -> None:
    """Serves until Ctrl-C. Nothing is logged, since a URL may hold a key."""
    einstellungen = uvicorn.Config(
        _Pforte(bediene, ist_loopback(anschluss.getsockname()[0])),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="critical",
        access_log=False,
        server_header=False,
        date_header=False,
        proxy_headers=False,
        timeout_keep_alive=120,
    )
    with suppress(KeyboardInterrupt):
        _Server(einstellungen).run(sockets=[anschluss])
