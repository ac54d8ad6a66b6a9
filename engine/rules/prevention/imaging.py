"""Abnormal mammograms, chest imaging and Pap tests that nothing has followed."""

import re
from datetime import timedelta
from functools import partial

from engine.dates import Span, days, months
from engine.facts import Fact, Problem, Report, Result
from engine.findings.steps import Step, call, order, refer
from engine.rules import (
    CLEAR,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, exclude_hospice
from engine.rules.prevention.due import dated
from engine.rules.prevention.reports import exclude_booked, nothing_to_check, since, tests
from engine.rules.results import asserts, outcome, wording
from engine.terminology import CODE, CodeSet
from engine.terminology.codes import sets_of

_BI_RADS_CODES = {
    "snomed:397138000": 0,
    "snomed:397140005": 1,
    "snomed:397141009": 2,
    "snomed:397143007": 3,
    "snomed:397144001": 4,
    "snomed:397145000": 5,
}
_LABEL = r"(?:\W|category|cat|final|overall|assessment|code|score|is|v20\d\d){0,24}?"
_BI_RADS = re.compile(rf"(?:bi.?rads|assessment\W+category){_LABEL}([0-6])[abc]?\b")
_LUNG_RADS = re.compile(rf"lung.?rads{_LABEL}([0-4][abx]?)s?\b(?!\.\d)")
_BARE_CATEGORY = re.compile(r"(?:category\W*)?([0-6])[abc]?\b")
_BENIGN = re.compile(r"\b(?:negative|benign|normal|no (?:\w+ )?evidence of malignancy)\b")
_SUSPICIOUS = re.compile(
    r"(?:suspicious|concerning|worrisome) for (?:\w+ ){0,3}(?:malignan|cancer|carcinoma|neoplas)"
    r"|suspicious (?:\S+ ){0,4}(?:nodule|mass|lesion|opacit|abnormalit|calcification)|spiculated"
    r"|suggestive of malignancy|(?:lung|pulmonary|lobe|hilar|mediastinal) mass\b"
)
_HIGH_GRADE = re.compile(
    r"\b(?:hg?sil|asc.?h|agc|agus|high.grade squamous|atypical (?:glandular|endocervical)"
    r"|\w*carcinoma)\b"
)
_NEXT_DAY = timedelta(1)
# Lung-RADS 4A asks for a repeat CT after this long, so the wait starts then.
_EARLY_REPEAT = months(3)


@rule(
    "fu-abnormal-imaging",
    "Abnormal imaging or Pap test without follow-up",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=Source(
        "VA electronic triggers for delayed cancer diagnosis; ASCCP 2019",
        Checked.PARTLY,
        "https://www.hsrd.research.va.gov/research/citations/abstract.cfm?Identifier=121383",
    ),
    severity=0.75,
)
def abnormal_imaging(
    chart: Snapshot, *, breast_days: float = 30, chest_days: float = 30, cervix_days: float = 60
) -> Answer:
    """A suspicious result that nobody acts on is a common way for a cancer to be found late.

    Fires when nothing has followed a BI-RADS 0, 4 or 5 in {breast_days} days (the trigger study
    allowed 60), suspicious chest imaging in {chest_days} days, or a high-grade Pap result in
    {cervix_days} days. Lung-RADS 4A first gets its three months. Not in hospice care, once the
    follow-up is booked, or for chest imaging in known lung cancer.
    """
    parts = []
    if studies := tests(chart, CODE.breast_imaging):
        parts.append(partial(_breast, chart, studies, breast_days))
    if studies := tests(chart, CODE.chest_imaging):
        parts.append(partial(_chest, chart, studies, chest_days))
    if (studies := tests(chart, CODE.cervical_cytology)) or chart.had(CODE.high_grade_cytology):
        parts.append(partial(_cervix, chart, studies, cervix_days))
    return each(chart, *parts) if parts else nothing_to_check(chart, "imaging or Pap result")


def _breast(chart: Snapshot, studies: list[Fact], wait_days: float) -> Concern | None:
    graded = [(study, grade) for study in studies if (grade := _bi_rads(study)) is not None]
    if not graded or graded[-1][0].when.day < months(1).before(studies[-1].when.day):
        _doubt_unread(chart, studies[-1])
    abnormal = [(study, grade) for study, grade in graded if grade in (0, 4, 5)]
    if not abnormal:
        return CLEAR
    # Each breast may be graded apart, and then the worse grade stands.
    study, grade = max(abnormal, key=lambda pair: (pair[0].when.day, pair[1]))
    day = study.when.day
    if graded[-1][0].when.day > day or since(chart, day, CODE.breast_biopsy, CODE.breast_cancer):
        return CLEAR
    if grade == 0:
        if studies[-1].when.day > day:
            return CLEAR
        finding, missing = "incomplete (BI-RADS 0)", CODE.breast_imaging
        step = order(CODE.diagnostic_breast_imaging, "with ultrasound if the radiologist advises")
    else:
        finding, missing = f"suspicious (BI-RADS {grade})", CODE.breast_biopsy
        step = refer(CODE.breast_biopsy)
    headline = f"Breast imaging was {finding}"
    return _unanswered(chart, "breast", study, headline, days(wait_days), step, missing)


def _bi_rads(study: Fact) -> int | None:
    text = wording(study)
    grades = [_BI_RADS_CODES[code] for code in outcome(study).codes if code in _BI_RADS_CODES]
    # A report may quote the last study's grade before giving its own.
    grades += [int(grade) for grade in _BI_RADS.findall(_without_priors(text))]
    if not grades and CODE.bi_rads in sets_of(study.what):
        if isinstance(study, Result) and study.value is not None:
            return int(study.value)
        grades += [int(bare[1])] if (bare := _BARE_CATEGORY.match(text)) else []
    if grades:
        return max(grades, key=(1, 2, 3, 0, 4, 5, 6).index)
    if asserts(text, _SUSPICIOUS):
        return 4
    return 1 if _BENIGN.search(text) else None


def _without_priors(text: str) -> str:
    return re.sub(r"\b(?:prior|previous\w*)\b[^.;,\n]{0,60}?rads\W*(?:category\W*)?\d", "", text)


def _chest(chart: Snapshot, studies: list[Fact], wait_days: float) -> Concern | None:
    for study in reversed(studies):
        text = _without_priors(wording(study))
        category = max(_LUNG_RADS.findall(text), default="")
        if category.startswith("4") or (not category and asserts(text, _SUSPICIOUS)):
            break
    else:
        if not outcome(studies[-1]):
            _doubt_unread(chart, studies[-1])
        return CLEAR
    day = study.when.day
    by_ct = CODE.chest_ct in sets_of(study.what)
    # A CT on the day of a suspicious film follows it up; a CT cannot follow itself.
    if since(chart, day + _NEXT_DAY * by_ct, CODE.chest_ct) or since(chart, day, CODE.pulmonology):
        return CLEAR
    exclude(chart, CODE.lung_cancer)
    wait, step = days(wait_days), refer(CODE.pulmonology, "for PET-CT or biopsy")
    if category == "4a":
        wait, step = wait + _EARLY_REPEAT, order(CODE.low_dose_chest_ct, "the 3-month repeat")
    elif not by_ct:
        step = order(CODE.chest_ct, "with contrast, if kidney function allows")
    headline = f"Chest {'CT' if by_ct else 'X-ray'} was suspicious"
    headline += f" (Lung-RADS {category.upper()})" if category else ""
    return _unanswered(chart, "chest", study, headline, wait, step, CODE.chest_ct, CODE.pulmonology)


def _cervix(chart: Snapshot, smears: list[Fact], wait_days: float) -> Concern | None:
    abnormal = list(filter(_is_high_grade, smears))
    if not abnormal and chart.had(CODE.high_grade_cytology):
        # A diagnosis is carried from visit to visit, so only its first mention dates the result.
        first_mention = chart.coded(CODE.high_grade_cytology, Problem)[:1]
        abnormal += [problem for problem in first_mention if chart.continues(problem)]
    if not abnormal:
        if smears and not any(outcome(s) for s in smears if s.when.day == smears[-1].when.day):
            _doubt_unread(chart, smears[-1])
        return CLEAR
    result = abnormal[-1]
    day = result.when.day
    if since(chart, day, CODE.colposcopy, CODE.hysterectomy) or since(
        chart, day + _NEXT_DAY, CODE.cervical_precancer
    ):
        return CLEAR
    headline, step = "Pap test was high-grade", refer(CODE.colposcopy)
    return _unanswered(chart, "cervix", result, headline, days(wait_days), step, CODE.colposcopy)


def _is_high_grade(smear: Fact) -> bool:
    coded = CODE.high_grade_cytology in sets_of(outcome(smear))
    return coded or asserts(wording(smear), _HIGH_GRADE)


def _doubt_unread(chart: Snapshot, study: Fact) -> None:
    """A bare procedure is only the fact of a study; a report ought to say what it showed."""
    if isinstance(study, Report) and study.when.last_day >= months(24).before(chart.today):
        chart.doubt(f"The conclusion of “{study.what}” of {study.when} could not be read")


def _unanswered(
    chart: Snapshot,
    part: str,
    result: Fact,
    headline: str,
    wait: Span,
    step: Step,
    *follow_ups: CodeSet,
) -> Concern | None:
    deadline = wait.after(result.when.day)
    if deadline >= chart.today:
        return CLEAR
    exclude_hospice(chart)
    exclude_booked(chart, *follow_ups)
    return fired(
        f"{headline} {dated(result.when)}, with no follow-up since",
        evidence=[result],
        steps=[call("explain the result, and ask whether it was followed up elsewhere"), step],
        part=part,
        since=deadline,
        searched=f"Looked for {' or '.join(each.name for each in follow_ups)} since {result.when}",
    )
