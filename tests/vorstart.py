"""MCP servers over stdio, forked from a process that has loaded the `mcp` package already.

The recorder starts a server for every round, and loading takes each over a second.

    vorstart.py SOCKET             waits there, and forks a server for each connection
    vorstart.py SOCKET MODUL       stands in for `python -m MODUL`
"""

import json
import os
import runpy
import socket
import socketserver
import sys
import threading
from importlib import import_module

_STDIO = (0, 1, 2)


def _vertritt(adresse, modul):
    """Hands over all that a process inherits, and lasts as long as the server does."""
    with socket.socket(socket.AF_UNIX) as leitung:
        leitung.connect(adresse)
        socket.send_fds(leitung, [b"!"], _STDIO)
        leitung.sendall(json.dumps([modul, os.getcwd(), dict(os.environ)]).encode() + b"\n")
        leitung.recv(1)


class _Start(socketserver.StreamRequestHandler):
    def _ende_mit_vertreter(self):
        self.connection.recv(1)
        os._exit(1)

    def handle(self):
        _, geerbte, *_ = socket.recv_fds(self.connection, 1, len(_STDIO))
        for geerbt, nummer in zip(geerbte, _STDIO, strict=True):
            os.dup2(geerbt, nummer)
        modul, ordner, umgebung = json.loads(self.rfile.readline())
        os.chdir(ordner)
        os.environ.clear()
        os.environ.update(umgebung)
        sys.argv = [modul]
        threading.Thread(target=self._ende_mit_vertreter, daemon=True).start()
        runpy.run_module(modul, run_name="__main__")


class _Vorlage(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def _warte(adresse):
    with _Vorlage(adresse, _Start) as vorlage:
        for name in ("mcp.server.stdio", "uvicorn"):
            import_module(name)
        print("ready", flush=True)
        vorlage.serve_forever()


if __name__ == "__main__":
    _vertritt(*sys.argv[1:]) if sys.argv[2:] else _warte(sys.argv[1])
