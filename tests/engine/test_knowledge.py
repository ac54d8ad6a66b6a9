import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from engine.findings.rule import Checked
from engine.findings.rulebook import all_rules
from engine.knowledge.guidelines import guidelines

RULES = {rule.id: rule for rule in all_rules()}
CLAIM = {Checked.PRIMARY: 3, Checked.SECONDARY: 2, Checked.PARTLY: 1, Checked.NO: 0}


def numbers(text):
    """Not those in names, such as A1c and COVID-19."""
    return set(re.findall(r"(?<![A-Za-z\d])(?<![A-Z]-)\d+(?:\.\d+)?", text))


def test_every_rule_has_guidance_and_all_guidance_has_real_rules():
    assert {id for section in guidelines() for id in section.rules} == RULES.keys()


def test_a_link_that_is_shown_is_the_publishers():
    publishers = {
        "ADA": "ada.silverchair.com",
        "Citilab's": "citilab.org.pk",
        "Starling": "www.starlingphysicians.com",
        "USPSTF": "www.uspreventiveservicestaskforce.org",
        "WakeMed's": "www.wakemed.org",
    }
    linked = (rule.source for rule in RULES.values() if rule.source.link)
    assert {(s.name.split()[0], urlsplit(s.link).hostname) for s in linked} == publishers.items()


def test_ids_are_unique_and_never_a_policy_s():
    ids = [section.id for section in guidelines()]
    assert len(set(ids)) == len(ids)
    assert not any(id.startswith("policy-") for id in ids)


@pytest.mark.parametrize("section", guidelines(), ids=lambda section: section.id)
def test_a_summary_says_no_more_than_its_rules(section):
    rules = [RULES[id] for id in section.rules]
    stated = numbers(" ".join(rule.logic for rule in rules))
    tunable = {f"{number:g}" for rule in rules for number in rule.thresholds.values()}
    assert numbers(section.text) <= stated | tunable
    assert all(CLAIM.get(section.checked, 0) <= CLAIM.get(r.source.checked, 1) for r in rules)
    assert "model-written" in section.provenance
    assert len(section.text.split()) <= 90


def test_the_summaries_are_not_read_at_start_up():
    check = "import ui.cli, app.knowledge as k; assert not k.guidelines.cache_info().currsize"
    subprocess.run([sys.executable, "-c", check], check=True)
