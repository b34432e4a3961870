"""What `proxy` and `wiedergabe` share: the sockets, the guards, and serving a command."""

import asyncio
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FrameType
from urllib.parse import urlsplit

import uvicorn
from msgspec import Struct
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from analyse.befehle.konsole import melde, melde_warnungen
from analyse.fehler import Eingabefehler
from aufnahme.austausch import eigener_fehler
from aufnahme.kommando import Kommando, Kommandofehler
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
    def __init__(self, stellen: Mapping[socket.socket, Bedienung]) -> None:
        self._je_port = {anschluss.getsockname()[1]: b for anschluss, b in stellen.items()}
        self._nur_lokal = all(ist_loopback(anschluss.getsockname()[0]) for anschluss in stellen)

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
        return self._je_port[anfrage.scope["server"][1]](anfrage, bytes(koerper))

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


def adresse_von_hier(anschluss: socket.socket) -> str:
    return adresse(anschluss).replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")


class Auftrag(Struct, frozen=True):
    """A command to serve. `mangel` tells after each of its rounds why that is of no use."""

    kommando: Kommando
    urls: Mapping[str, str]  # by variable
    mangel: Callable[[], str | None]
    runden: int = 1


class _Server(uvicorn.Server):
    """The first signal lets the answers in flight arrive, and the second ends at once."""

    def _wartet_auf_kommando(self) -> bool:
        return False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.force_exit = self.should_exit and not self._wartet_auf_kommando()
        self.should_exit = True
        if self.force_exit:
            for aufgabe in self.server_state.tasks:
                aufgabe.get_loop().call_soon_threadsafe(aufgabe.cancel)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if offene := len(self.server_state.tasks):
            melde(f"Stopping. Waiting for the answers in flight ({offene}); Ctrl-C ends at once.")
        await super().shutdown(sockets)


class _ServerMitKommando(_Server):
    """Serves for as long as its command runs, whatever that makes of a signal."""

    def __init__(self, einstellungen: uvicorn.Config, auftrag: Auftrag) -> None:
        super().__init__(einstellungen)
        self._auftrag, self._kommando = auftrag, auftrag.kommando
        self.fehler: Kommandofehler | None = None

    def _wartet_auf_kommando(self) -> bool:
        return self._kommando.laeuft

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._kommando.gib_weiter(sig)
        super().handle_exit(sig, frame)

    async def _warte_auf_antworten(self) -> None:
        if (aufgaben := self.server_state.tasks) and (await asyncio.wait(aufgaben, timeout=1))[1]:
            melde(f"Waiting for the answers in flight ({len(aufgaben)}); a second Ctrl-C ends it.")
            await asyncio.wait(aufgaben)

    async def _runde(self) -> None:
        self._kommando.starte(self._auftrag.urls)
        try:
            await asyncio.to_thread(self._kommando.warte)
        except Kommandofehler:
            await self._warte_auf_antworten()
            # It may be why the command failed.
            if not self.should_exit and (mangel := self._auftrag.mangel()):
                melde_warnungen([mangel])
            raise
        await self._warte_auf_antworten()
        if mangel := self._auftrag.mangel():
            raise Kommandofehler(mangel)

    async def main_loop(self) -> None:
        try:
            with self._kommando:
                for nummer in range(runden := self._auftrag.runden):
                    if runden > 1 and not self.should_exit:
                        melde(f"Round {nummer + 1} of {runden}.")
                    await self._runde()
        except Kommandofehler as fehler:
            self.fehler = fehler


def diene(stellen: Mapping[socket.socket, Bedienung], auftrag: Auftrag | None = None) -> None:
    """Serves until Ctrl-C, or the command's end. Nothing is logged, since a URL may hold a key."""
    einstellungen = uvicorn.Config(
        _Pforte(stellen),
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
    if auftrag is None:
        with suppress(KeyboardInterrupt):
            _Server(einstellungen).run(sockets=list(stellen))
        return
    (server := _ServerMitKommando(einstellungen, auftrag)).run(sockets=list(stellen))
    if server.fehler:
        raise server.fehler
