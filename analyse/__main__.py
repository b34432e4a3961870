"""The `analyse` command."""

import os

from analyse.speicher import sammle_selten


def main() -> None:
    sammle_selten()
    # Our matrices are small. On a busy machine, numpy's threads would mostly wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imported late: worker processes load this module too and need no command line.
    from analyse.befehle.konsole import starte
    from analyse.befehle.programm import app

    starte(app, "analyse")


if __name__ == "__main__":
    main()
