"""HL7 result messages, through the real importer and rules."""

import random
from itertools import permutations

import pytest

from app import evidence
from app.cards import queue, reviewing
from engine.cards.ranking import Worklist
from engine.facts import Patient, Report, Result
from engine.findings.verdicts import Tier
from tests.support.formats import parcel_of
from tests.support.importing import statuses
from tests.support.oru import message, obr, obx, pid


def read(content, kind=Result):
    parcel = parcel_of(content)
    assert not parcel.faults
    return [fact for record in parcel.records for fact in record.facts if isinstance(fact, kind)]


@pytest.mark.parametrize(
    "segment, expected",
    [
        (obx("04.10"), ("", 4.1, "mmol/L", "")),
        (obx(">9.0"), (">", 9, "mmol/L", "")),
        (obx("<=^2", type="SN"), ("<=", 2, "mmol/L", "")),
        (obx("=^4", type="SN"), ("", 4, "mmol/L", "")),
        (obx("^1^:^128", type="SN", unit=""), ("", None, "", "1:128")),
        (obx("^2^+", type="SN", unit=""), ("", None, "", "2+")),
        (obx("4.1 mmol/L", type="ST", unit=""), ("", 4.1, "mmol/L", "")),
        (obx("Hemolyzed", type="NM"), ("", None, "mmol/L", "Hemolyzed")),
        (obx('""'), ("", None, "mmol/L", "")),
        (obx("260373001^Detected^SCT", type="CWE", unit=""), ("", None, "", "Detected")),
        (obx("260373001^^SCT", type="CE", unit=""), ("", None, "", "")),
        (
            obx(r"A \T\ B\S\C \H\now\N\ \X41" + "\\", type="ST", unit=""),
            ("", None, "", "A & B^C now A"),
        ),
        (obx("5", unit="10^3/uL"), ("", 5, "10^3/uL", "")),
        (obx("5", unit="mmol/L^millimole per liter^UCUM"), ("", 5, "mmol/L", "")),
    ],
)
def test_values(segment, expected):
    (found,) = read(message(segment))
    assert (found.comparator, found.value, found.unit, found.answer.name) == expected


def test_codes_ranges_flags_and_notes():
    test = "K^Pot^L^2823-3^Potassium^LN"
    notes = ("NTE|1||Slightly", "NTE|2||hemolyzed")
    first, second = read(
        message(obx(6.6, test, range="3.5-5.1", flag="HH~A"), *notes, obx(1, "X^Y"))
    )
    assert first.what.codes == ("ACME L:K", "loinc:2823-3")
    assert (first.low, first.high, first.flags) == (3.5, 5.1, ("A", "HH"))
    assert (first.note, second.note) == ("Slightly hemolyzed", "")


def test_a_glucose_in_urine_is_not_taken_for_blood():
    (found,) = read(message(obx(500, "GLU^Glucose", "mg/dL"), "SPM|1|||UR"))
    assert found.what.name == "urine Glucose"


PLAIN = message(obx(4.1), obx(140, "2951-2^Sodium^LN")) + message(
    pid("9", "ROE^ANN"), obr(), obx(5)
)
SECOND = PLAIN.rindex("MSH")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\r", "\n"),
        PLAIN.replace("\r", "\r\n\r\n"),
        f"\ufeff\n{PLAIN.rstrip()}",
        f"\x0b{PLAIN[:SECOND]}\x1c\r\x0b{PLAIN[SECOND:]}\x1c\r",
        f"FHS|^~\\&\rBHS|^~\\&\r{PLAIN}BTS|2\rFTS|1\r",
        PLAIN[: SECOND - 1] + PLAIN[SECOND:],
        PLAIN.translate(str.maketrans("|^~&", "#*!@")),
        PLAIN.replace("^~\\&", "^~\\&#"),
        PLAIN[:SECOND] + PLAIN[PLAIN.rindex("PID") :],
        PLAIN.replace("OBR", "ZXY|private\rOBR"),
    ],
    ids=range(10),
)
def test_however_it_is_framed(content):
    assert read(content, Result | Patient) == read(PLAIN, Result | Patient)
    assert [each.value for each in read(content)] == [4.1, 140, 5]


def test_the_declared_character_set_is_used():
    text = message(pid(name="MUÑOZ^SAM"), obr(), obx(4))
    declared = text.replace("2.5.1", "2.5.1||||||8859/1").encode("latin-1")
    assert read(declared, Patient)[0].name == "SAM MUÑOZ"
    assert "MSH-18" in parcel_of(text.encode("latin-1")).faults[0].message


@pytest.mark.parametrize(
    "history, standing",
    [
        ("6.1P 4.1F", [4.1]),
        ("6.1P 4.1F 4.5C", [4.5]),
        ("4.1F 4.5C 4.1F", [4.5]),
        ("4.1F 6.1P", [4.1]),
        ("6.1F W", []),
        ("6.1F 6.1D", []),
        ("6.1F D 4.1F", [4.1]),
        ("6.1P X", []),
        ("6.1P U", [6.1]),
        ("6.1F I", [6.1]),
    ],
)
def test_statuses_in_any_order_of_arrival(practice, history, standing):
    steps = [*enumerate(history.split(), 1)]
    orders = enumerate(permutations(steps))
    sent = [
        message(
            obr(f"A{number}", days=number + 1), obx(step[:-1], status=step[-1]), sent=f"0{hour}00"
        )
        for number, order in orders
        for hour, step in order
    ]
    practice.file("".join(sent))
    assert [each.value for each in practice.held(Result)] == standing * (len(sent) // len(steps))


def test_a_result_sent_for_the_wrong_patient_moves(practice):
    practice.file(message(obx(6.8)))
    right = message(pid("9^^^CLINIC^MR", "ROE^ANN", "19500101", "F"), obr(), obx(6.8), sent="0900")
    practice.file(message(obx(6.8, status="W"), sent="0900") + right)
    assert {c.patient.mrn: len(c.facts) for c in practice.charts().values()} == {"4417": 0, "9": 2}


def test_a_stranger_is_never_overdue_yet_a_critical_result_is_on_today(practice):
    practice.file(message(pid(born="19550314", sex="F"), obr(), obx(6.8)))
    reviewing.review(practice.workspace)
    (row,) = queue.rows(practice.workspace, Worklist.TODAY)
    assert row.card.tier is Tier.CRITICAL
    found = statuses(practice.assessment(row.patient.id))
    assert [rule for rule in found if found[rule] == "fired"] == ["crit-potassium-high"]


def test_lines_of_text_are_one_report(practice):
    lines = (
        obx(line, "GDT^Text", "", "TX") for line in ("IMPRESSION:", "", r"Mass.\.br\BI-RADS 4")
    )
    practice.file(message(obr(test="24606-6^Mammogram^LN"), *lines))
    (report,) = practice.held(Report)
    cited = evidence.cited(practice.workspace, practice.only.patient.id, report.source, ())
    assert cited.document.text == "IMPRESSION:\n\nMass.\nBI-RADS 4"
    assert "BI-RADS 4" in report.conclusion.name


@pytest.mark.parametrize(
    "content, why, kept",
    [
        (message(pid(), type="ADT^A08") * 2 + message(obx(4)), "2 ADT (admission) messages", [4]),
        (message(obx(4)).replace("PID", "ZID"), "names no patient", []),
        (message(pid(), obx(4)), "no order (OBR)", []),
        (message(obx(4), obx(6.8, "X^Y")).partition(".8")[0], "cut off", [4]),
        (f"BHS|^~\\&\r{message(obx(4))}BTS|3\r", "counts 3 messages but holds 1", [4]),
        (message(obr(time="2561"), obx(4)), "is not a time", [4]),
        (message(obx(4)).encode("utf-16"), "UTF-16", []),
        (message(obx(4), "> " + obx(6.8)), "not a whole segment", [4]),
        ("Dear doctor", "no HL7 message", []),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_says_why(content, why, kept):
    parcel = parcel_of(content, "sent.hl7")
    assert why in parcel.faults[0].message
    assert [f.value for r in parcel.records for f in r.facts if isinstance(f, Result)] == kept


def test_no_damage_can_crash_the_reader():
    chance = random.Random(6)
    for _ in range(400):
        damaged = bytearray(PLAIN.encode())
        for _ in range(4):
            place = chance.randrange(len(damaged))
            damaged[place : place + chance.randrange(9)] = chance.choice(
                [*b"|^~\\&\r\n\0\xff9"]
            ).to_bytes()
        parcel = parcel_of(bytes(damaged), "sent.hl7")
        assert parcel.records or parcel.faults


@pytest.mark.parametrize(
    "test, name", [("GLU^Glucose", "urine Glucose"), ("CR^Creatinine, serum", "Creatinine, serum")]
)
def test_an_order_for_urine_tells_the_specimen(test, name):
    (found,) = read(message(obr(test="U1^Urine chemistry"), obx(50, test, "mg/dL")))
    assert found.what.name == name


def test_a_remark_beside_a_value_and_a_unit_sent_as_a_code():
    (found,) = read(message(obx("6.8 hemolyzed", unit="258813002^mmol/L^SCT", flag="CH")))
    assert (found.value, found.unit, found.flags, found.note) == (
        6.8,
        "mmol/L",
        ("HH",),
        "hemolyzed",
    )


def test_an_alternate_loinc_code_needs_no_system():
    [found] = read(message(obx(6.8, "123^Pot^L^2823-3")))
    assert "loinc:2823-3" in found.what.codes


def test_a_message_without_statuses_may_end_at_a_unit():
    start = message(obx(6.8)).partition("mmol/L")[0]
    assert [each.value for each in read(f"{start}mmol/L")] == [6.8]
    assert "cut off" in parcel_of(f"{start}mmo").faults[0].message
