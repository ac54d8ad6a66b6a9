"""Praxis's own parsers, on what they should read and on whatever else. All of it is seeded."""

import json
import math
import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cards import reviewing
from app.errors import Refused
from app.tables import mapping
from engine.terminology.sigs import read_sig
from engine.terminology.units import plain_unit
from sync import values
from sync.tables import dates, measures, numbers
from tests.support import ccda, fhir, oru
from tests.support.lists import Office

TODAY = date(2026, 12, 1)
ODD = [
    "",
    " ",
    "0",
    "-1",
    "00",
    "1e999",
    "nan",
    "inf",
    "9" * 25,
    "9" * 400,
    "9" * 5000,
    "²",
    "٣",
    "½",
]
ODD += [
    "1/0",
    "0/0",
    "1,2.3",
    ".",
    "<",
    ">=",
    "\0",
    "\ufeff",
    "\\",
    "^",
    "~",
    "&",
    "|",
    '"',
    "İ",
    "😀",
]
ODD += ["0001-01-01", "9999-12-31", "99991231235959-2359", "00010101", "20261301", "+2500", "24:00"]
WORDS = [
    "2026",
    "12",
    "01",
    "31",
    "1.5",
    "-",
    "/",
    ":",
    ",",
    "T",
    "Z",
    "pm",
    "Mar",
    "mg",
    "tab",
    "%",
]
WORDS += [
    "mmol/L",
    "every",
    "q",
    "h",
    "hours",
    "daily",
    "bid",
    "x",
    "to",
    "for",
    "days",
    "max",
    "(",
]
PIECES = st.lists(st.sampled_from(ODD + WORDS), max_size=9)
TEXTS = st.text(max_size=20) | st.builds(str.join, st.sampled_from(["", " "]), PIECES)
DAYS = st.dates(date(1910, 1, 1), TODAY)
ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@pytest.fixture(params=[1, pytest.param(100, marks=pytest.mark.slow)], ids=["quick", "long"])
def effort(request):
    return request.param


def for_all(effort, *strategies):
    return lambda check: settings(max_examples=40 * effort)(given(*strategies)(check))()


def test_a_time_is_the_same_in_fhir_hl7_and_a_spreadsheet(effort):
    # Midnight is how many systems write a date that has no time.
    @for_all(effort, DAYS, st.times().filter(lambda clock: clock.hour or clock.minute), ZONES)
    def _(day, clock, zone):
        time = datetime.combine(day, clock.replace(microsecond=0), zone)
        moment = values.parse_moment(time.isoformat())
        assert (moment.instant, moment.day) == (time.timestamp(), day)
        assert values.parse_timestamp(f"{time:%Y%m%d%H%M%S%z}") == moment
        assert dates.parse(time.isoformat(), "", TODAY) == moment


def test_a_day_is_read_rightly_or_asked_about(effort):
    forms = {"%m/%d/%Y": "month-first", "%d.%m.%Y": "day-first", "%d-%b-%Y": "", "%B %d, %Y": ""}

    @for_all(effort, DAYS, st.sampled_from([*forms]))
    def _(day, form):
        assert dates.parse(day.strftime(form), forms[form], TODAY).day == day
        with suppress(dates.NeedsOrder):
            assert dates.parse(day.strftime(form), "", TODAY).day == day


def test_a_quantity_keeps_its_comparator_number_and_unit(effort):
    comparators, units = st.sampled_from(["", "<", ">="]), st.sampled_from(["", "mg/dL", "%"])

    @for_all(
        effort, comparators, st.decimals(0, 99_999, places=2), units, st.sampled_from(["", " "])
    )
    def _(comparator, number, unit, gap):
        found = values.parse_amount(gap.join([comparator, str(number), unit]))
        assert found == (comparator, float(number), unit, "")
        assert values.parse_range(f"{number}{gap}-{gap}{number + 1}") == (
            float(number),
            float(number + 1),
        )


def test_a_sig_gives_the_dose_and_frequency_that_it_states(effort):
    often = {"daily": 1, "BID": 2, "t.i.d.": 3, "every 6 hours": 4, "q12h": 2, "weekly": 1 / 7}

    @for_all(effort, st.integers(1, 999), st.sampled_from([*often]), st.sampled_from(["", " PO"]))
    def _(size, words, route):
        sig = read_sig(f"Take {size} mg{route} {words}")
        assert (sig.dose.size, sig.doses_per_day) == (size, pytest.approx(often[words]))


def test_any_text_gives_a_sane_value_or_a_plain_refusal(effort):
    refusing = (
        values.parse_moment,
        values.parse_timestamp,
        lambda text: dates.parse(text, "day-first", TODAY),
        lambda text: dates.at_time(values.parse_moment("2026-11-30"), text),
        lambda text: numbers.standardize(text, ","),
    )

    @for_all(effort, TEXTS)
    def _(text):
        for parse in refusing:
            with suppress(ValueError):
                parse(text)
        for parse in (numbers.as_label, measures.name_and_unit, measures.key, plain_unit):
            parse(text)
        sig, amount = read_sig(text), values.parse_amount(text)
        sizes = [sig.dose and sig.dose.size, sig.doses_per_day, sig.course_days]
        assert all(each is None or 0 <= each < math.inf for each in sizes)
        found = [amount and amount[1], *values.parse_range(text)]
        assert all(each is None or math.isfinite(each) for each in found)


LABS = """\
MRN,Patient,DOB,Test,Result,Units,Range,Flag,Collected,Time,Status
101,"Peña, Ana",3/14/1958,Potassium,6.4,mmol/L,3.5-5.1,H,11/20/2026,9:30 AM,Final
101,"Peña, Ana",3/14/1958,Hemoglobin A1c,7.2,%,<5.7,,11/21/2026,0930,Final
"""
DRUGS = """\
MRN,Patient,DOB,Medication,Sig,Quantity,Refills,Start Date,End Date,Status
101,"Peña, Ana",3/14/1958,Metformin 500 mg,1 tab bid for 30 days,60,2,11/20/2026,,Active
"""
VITALS = (
    "MRN,Name,DOB,Date,BP,Weight (lb),Height\n101,Ana Peña,1958-03-14,2026-11-20,150/90,180,64\n"
)
DOSING = {
    "text": "1 tab daily",
    "timing": {"repeat": {"frequency": 1, "period": 1, "periodUnit": "d"}},
}
SUPPLY = {"numberOfRepeatsAllowed": 1, "expectedSupplyDuration": fhir.quantity(30, "d")}
SAMPLES = {
    "labs.csv": LABS,
    "drugs.csv": DRUGS,
    "vitals.csv": VITALS,
    "labs.xlsx": LABS.replace('"Peña, Ana"', "Ana Peña"),
    "lab.hl7": oru.message(
        oru.obx(6.4, range="3.5-5.1", flag="HH"), oru.obx(">^60", type="SN"), "NTE|1||Hemolyzed"
    ),
    "summary.xml": ccda.document(
        results=[ccda.panel(ccda.result("loinc:2823-3 Potassium", 6.4, "mmol/L"))],
        medications=[ccda.medication("rxnorm:861007 Metformin 500 mg")],
        problems=[ccda.problem("snomed:44054006 Diabetes")],
        allergies=[ccda.allergy("Penicillin")],
    ),
    "bundle.json": json.dumps(
        fhir.bundle(
            fhir.patient(),
            fhir.observation("potassium", 6.4, id="k"),
            fhir.pressure(150, 90, id="b"),
            fhir.prescription(
                "warfarin 5 mg", id="w", dosageInstruction=[DOSING], dispenseRequest=SUPPLY
            ),
            fhir.encounter(id="e"),
            fhir.appointment(id="a"),
        )
    ),
}


def mutated(text, dice):
    tokens = re.findall(r"[\w.]+|\W", text)
    for _ in range(dice.randint(1, 3)):
        numeric = [n for n, token in enumerate(tokens) if token[:1].isdigit()]
        at = dice.choice(numeric if numeric and dice.random() < 0.6 else range(len(tokens)))
        near = tokens[at : at + dice.randint(1, 12)]
        edits = ([dice.choice(ODD)], [dice.choice(tokens)], [], near + tokens[at : at + 1])
        tokens[at : at + 1] = dice.choices(edits, (6, 2, 1, 1))[0]
    return "".join(tokens)


def flipped(data, dice):
    at = dice.randrange(len(data))
    return data[:at] + dice.choice([b"", bytes([dice.randrange(256)]) + data[at + 1 :]])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mangled_file_is_imported_or_refused_and_never_stops_a_review(
    workspace, tmp_path, name, effort
):
    office, outcomes = Office(workspace, tmp_path), set()
    for seed in range(8 * effort):
        dice = Random(seed)
        content = mutated(SAMPLES[name], dice) if seed else SAMPLES[name]
        if name.endswith(".xlsx"):
            content = {"Labs": [line.split(",") for line in content.replace("\0", "").splitlines()]}
        file = office.save(content, name)
        if seed % 8 == 7:
            file.write_bytes(flipped(file.read_bytes(), dice))
        workspace.db.execute("BEGIN")  # So that each file meets an empty workspace.
        try:
            if name.endswith((".csv", ".xlsx")):
                with suppress(Refused):
                    mapping.find(workspace, [file])
            result = office.load(file)
            reviewing.refresh(workspace)
            outcomes.add(repr(office.charts()))
        except BaseException as error:
            error.add_note(f"Seed {seed}: {file}")
            raise
        finally:
            workspace.db.rollback()
        assert result.added or result.problems or result.notes, f"{file} vanished without a word"
        assert seed or (result.added and result.complete)
    assert len(outcomes) > 1
