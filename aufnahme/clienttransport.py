"""What httpx and httpx2 ask of a transport, sync and async.

They share no classes, so the library is taken from each request.
"""

import sys
from types import ModuleType
from typing import Any, Self

from aufnahme.austausch import Httpanfrage


def bibliothek_von(anfrage: Any) -> ModuleType:
    return sys.modules[type(anfrage).__module__.partition(".")[0]]


def httpanfrage_von(anfrage: Any, koerper: bytes) -> Httpanfrage:
    url = anfrage.url
    return Httpanfrage(anfrage.method, str(url), url.path, anfrage.headers.multi_items(), koerper)


class Clienttransport:
    def close(self) -> None:
        pass

    async def aclose(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
