"""The `analyse` command."""


def main() -> None:
    # Imported late: worker processes load this module too and need no command line.
    from analyse.befehle.konsole import starte
    from analyse.befehle.programm import app

    starte(app, "analyse")


if __name__ == "__main__":
    main()
