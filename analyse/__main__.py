"""The `analyse` command."""

from analyse.speicher import sammle_selten


def main() -> None:
    sammle_selten()
    # Imported late: worker processes load this module too and need no command line.
    from analyse.befehle.konsole import starte
    from analyse.befehle.programm import app

    starte(app, "analyse")


if __name__ == "__main__":
    main()
