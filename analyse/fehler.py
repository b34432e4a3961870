"""The errors that a user can mend. Anything else is a bug."""


class Eingabefehler(Exception):
    """A call or an input is unusable; the message names the cause."""


class Zeilenfehler(Eingabefehler):
    """One record is unusable. Whoever knows its file and line adds them."""
