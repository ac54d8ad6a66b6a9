"""HL7 result messages for tests, about the same Sam Tester-p1 as `fhir.patient()`."""

from tests.support.ccda import day

POTASSIUM = "2823-3^Potassium^LN"


def pid(number="4417^^^CLINIC^MR", name="TESTER-P1^SAM", born="19860314", sex="M"):
    return f"PID|1||{number}||{name}||{born}|{sex}"


def obr(number="A1", days=1, time="1200+0000", test="51990-0^Basic metabolic panel^LN"):
    return f"OBR|1||{number}|{test}|||{day(days)}{time}"


def obx(value, test=POTASSIUM, unit="mmol/L", type="NM", range="", flag="", status="F"):
    return f"OBX|1|{type}|{test}||{value}|{unit}|{range}|{flag}|||{status}"


def message(*segments, sent="0800", type="ORU^R01", lab="ACME"):
    """With the usual patient and order, unless the segments begin with their own."""
    usual = [pid(), obr()][: {"PID": 0, "OBR": 1}.get(segments[0][:3], 2)]
    header = f"MSH|^~\\&|LIS|{lab}|||{day(0)}{sent}||{type}|1|P|2.5.1"
    return "".join(f"{each}\r" for each in (header, *usual, *segments))
