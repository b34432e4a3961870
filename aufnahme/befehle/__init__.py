"""The command line. Heavy modules are imported inside the commands, to keep --help quick."""
