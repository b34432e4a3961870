"""Output files: compressed by name, and there whole or not at all."""

import gzip
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from analyse.fehler import Eingabefehler
from analyse.protokoll.entpacken import zstd

PRIVAT = 0o600
# Any other file in a folder might be one of its logs, or be read as one the next time.
_NIE_EIN_LOG = (".html", ".htm", ".md", ".xml", ".csv", ".parquet")


def packer(pfad: Path) -> Callable[[bytes], bytes]:
    """Compresses each piece on its own; joined, the pieces are a valid file."""
    endung = pfad.suffix.lower()
    if endung == ".gz":
        return lambda daten: gzip.compress(daten, compresslevel=3, mtime=0)
    if endung == ".zst":
        return partial(zstd.compress, options={zstd.CompressionParameter.checksum_flag: True})
    return lambda daten: daten


def pruefe_ziel(pfad: Path, ueberschreiben: bool, eingaben: Iterable[str | None] = ()) -> None:
    if str(pfad) == "-":
        raise Eingabefehler("the output must be a file, not -")
    eingaben, ort = list(eingaben), pfad.resolve()
    for ordner in (name for name in eingaben if name and os.path.isdir(name)):
        if ort.is_relative_to(os.path.realpath(ordner)) and ort.suffix.lower() not in _NIE_EIN_LOG:
            raise Eingabefehler(f"{pfad}: lies in the input {ordner}; write it elsewhere")
    if not pfad.exists():
        return
    if any(name and os.path.exists(name) and pfad.samefile(name) for name in eingaben):
        raise Eingabefehler(f"{pfad}: is also an input, and inputs are never changed")
    if not pfad.is_file():
        raise Eingabefehler(f"{pfad}: is not a regular file")
    if not ueberschreiben:
        raise Eingabefehler(f"{pfad}: already exists; pass --ueberschreiben to replace it")


@contextmanager
def ganze_datei(
    pfad: Path, ueberschreiben: bool, eingaben: Iterable[str | None] = (), privat: bool = True
) -> Iterator[IO[bytes]]:
    """A temporary file that takes the name only if the block succeeds.

    Protocols are `privat`. Any other file keeps the mode that it had, or else follows the umask.
    """
    pruefe_ziel(pfad, ueberschreiben, eingaben)
    entwurf = pfad.with_name(f".{pfad.name[:100]}.{os.urandom(6).hex()}")
    try:
        bleibt = not privat and pfad.exists()
        modus = pfad.stat().st_mode & 0o777 if bleibt else PRIVAT if privat else 0o666
        with open(entwurf, "xb", opener=partial(os.open, mode=modus)) as datei:
            yield datei
        if bleibt:
            # The umask may have taken some of it. Not every file system has modes.
            with suppress(OSError):
                entwurf.chmod(modus)
        pruefe_ziel(pfad, ueberschreiben)
        os.replace(entwurf, pfad)
    except OSError as fehler:
        raise Eingabefehler(f"{pfad}: cannot be written ({fehler.strerror or fehler})") from None
    finally:
        with suppress(OSError):
            entwurf.unlink()


def schreibe_datei(
    pfad: Path,
    stuecke: Iterable[bytes],
    ueberschreiben: bool,
    eingaben: Iterable[str | None] = (),
    privat: bool = True,
) -> None:
    with ganze_datei(pfad, ueberschreiben, eingaben, privat) as datei:
        datei.writelines(map(packer(pfad), stuecke))
