"""Whether this computer's processor has the instructions that llama.cpp was compiled to use."""

import platform
import sys
from functools import cache


@cache
def is_too_old() -> bool:
    if sys.platform == "darwin" or platform.machine().lower() not in ("x86_64", "amd64"):
        return False  # These builds use nothing optional.
    try:
        import numpy  # It asks the processor itself, in the same way on every system.
    except RuntimeError:  # Too old even for numpy.
        return True
    levels = numpy.show_config(mode="dicts")["SIMD Extensions"]
    # AVX2, with FMA, F16C and BMI2.
    return "X86_V3" not in (*levels.get("baseline", ()), *levels.get("found", ()))
