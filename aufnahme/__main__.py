"""The `aufnahme` command."""

from analyse.befehle.konsole import starte
from aufnahme.befehle.programm import app


def main() -> None:
    starte(app, "aufnahme")


if __name__ == "__main__":
    main()
