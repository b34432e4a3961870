"""An application that starts quickly, and ignores what it is answered.

anwendung.py VARIABLE PFAD [HEADER=VALUE ...]
"""

import os
import socket
import sys

variable, pfad, *kopfzeilen = sys.argv[1:]
_, _, ort, *basis = os.environ[variable].split("/")
koerper = '{"model": "m", "messages": [{"role": "user", "content": "Hallo"}]}'
kopf = [f"host={ort}", f"content-length={len(koerper)}", "connection=close", *kopfzeilen]
zeilen = [f"POST {'/'.join(['', *basis])}{pfad} HTTP/1.1", *(z.replace("=", ": ") for z in kopf)]
with socket.create_connection(("127.0.0.1", int(ort.partition(":")[2]))) as leitung:
    leitung.sendall("\r\n".join([*zeilen, "", koerper]).encode())
    leitung.makefile("rb").read()
