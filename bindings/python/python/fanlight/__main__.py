"""The `fanlight` command, which is also the worker that runs third parties' native plugins."""

import signal
import sys

from . import _native


def main() -> None:
    # Python would only note a Ctrl-C, for when the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["fanlight", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
