"""Loaded by every Python process of the day. It notes each address, and lets only one through."""

import os
import sys
from pathlib import Path

_LOG, _HOST, _PORT = os.environ["SENTRY"].rsplit(",", 2)


def _note(line):
    with Path(_LOG).open("a") as log:
        print(line, file=log)


def _watch(event, given):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and type(given[1]) is tuple:
        address = given[1][:2]
    elif event == "socket.getaddrinfo":
        address = given[:2]
    elif event in ("socket.gethostbyname", "socket.gethostbyaddr"):
        address = given[0], _PORT
    else:
        return
    _note(f"reached {address[0]}:{address[1]}")
    if (address[0], str(address[1])) != (_HOST, _PORT):
        raise PermissionError("Only the EHR may be reached")


_note(f"started {' '.join(sys.orig_argv[1:])}")
sys.addaudithook(_watch)
