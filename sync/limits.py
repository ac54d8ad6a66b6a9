"""How much any reader takes. Each limit is far above real use, and docs/safety.md states it."""

import re
from itertools import accumulate

import msgspec

MIB = 1 << 20

FHIR_DOCUMENT = 512 * MIB
BUNDLE_ENTRIES = 1_000_000
BUNDLES_DEEP = 4
BLANK_LINES = 100_000
CCDA_DOCUMENT = 50 * MIB
CCDA_TAGS = 3_000_000
HL7_FILE = 64 * MIB
HL7_SEPARATORS = 500_000
MESSAGES_FILE = 64 * MIB
LIST_FILE = 256 * MIB
LIST_ROWS = 2_000_000
LIST_COLUMNS = 1_000
LIST_CELLS = 40_000_000
ATTACHMENT = 20 * MIB
ATTACHMENT_TAGS = 200_000
PDF_PAGES = 200
PDF_DRAWING = 8 * MIB
PDF_OPERATIONS = 1_000_000
CHARACTERS = 500_000
ANSWER = 128 * MIB
PAGES_OF_ANSWERS = 20_000
FAULTS = 1_000
# Also libxml2's own limit.
NESTING = 256
# Real exports shrink 10 to 50 times. What is small when unpacked may have shrunk any amount.
EXPANSION = 250
SMALL_UNPACKED = 16 * MIB

OVERGROWN = f"It unpacks to more than {EXPANSION} times its size, as no real export does"
TOO_DEEP = "It is nested too deeply"

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # As signed bytes, in and out.
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
_QUOTED = re.compile(rb'"[^"]*"?')


class Exceeded(msgspec.DecodeError):
    """JSON that is past a limit, which whoever handles malformed JSON handles too."""


def is_overgrown(packed: int, unpacked: int) -> bool:
    return unpacked > SMALL_UNPACKED + EXPANSION * packed


def is_too_deep(brackets: bytes) -> bool:
    """For text from which everything but its brackets has been taken."""
    return NESTING + 1 in accumulate(memoryview(brackets.translate(_STEPS)).cast("b"))


def shallow(json: bytes) -> bytes:
    """The same JSON, or `Exceeded`. A decoder stops only when its thread's stack runs out."""
    # Three times as quick as `count`, and this is asked of every record.
    if len(json) - len(json.replace(b"{", b"").replace(b"[", b"")) > NESTING:
        marks = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
        # Nearly every string holds no bracket, and `replace` is much the quicker.
        if is_too_deep(_QUOTED.sub(b"", marks.replace(b'""', b""))):
            raise Exceeded(TOO_DEEP)
    return json
