"""The `deepdfa` command."""

import signal
import sys

from deepdfa import _native


def main() -> int:
    """Runs the command, and gives its exit status."""
    # Python's own handler would keep Ctrl-C waiting until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["deepdfa", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
