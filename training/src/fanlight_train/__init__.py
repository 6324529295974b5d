"""Fit models and export them as Fanlight plugins. Geometry, features and metrics are computed by `fanlight`."""


class InputError(Exception):
    """A fault in what the user gave. The command line prints it as one line."""
