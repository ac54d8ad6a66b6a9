import re
from pathlib import Path

from sync import limits

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/safety.md").read_text("utf-8")


def test_every_test_that_it_names_exists():
    code = "".join(each.read_text("utf-8") for each in (ROOT / "tests").rglob("test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", MANUAL))
    assert named and named - set(re.findall(r"^def (test_\w+)", code, re.MULTILINE)) == set()


def test_every_hazard_names_a_test():
    table = MANUAL.partition("## Clinical hazards")[2].partition("## ")[0]
    hazards = [line for line in table.splitlines() if line.startswith("| ")][1:]
    assert hazards and [each for each in hazards if "`test_" not in each] == []


def test_it_states_every_limit():
    table = MANUAL.partition("## Limits")[2].partition("## ")[0]
    for name, most in vars(limits).items():
        if isinstance(most, int) and name != "MIB":
            stated = f"{most:,}" if most % limits.MIB else f"{most // limits.MIB} MiB"
            assert re.search(rf" {stated}(?![\d,]\d)", table), name
