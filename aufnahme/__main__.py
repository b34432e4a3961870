"""The `aufnahme` command."""

from analyse.befehle.konsole import starte
from analyse.speicher import sammle_selten
from aufnahme.befehle.programm import app


def main() -> None:
    sammle_selten()
    starte(app, "aufnahme")


if __name__ == "__main__":
    main()
