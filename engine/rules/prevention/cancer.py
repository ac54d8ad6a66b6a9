"""Cancer screening."""

from engine.dates import months, years
from engine.facts import Sex
from engine.findings.steps import assess, order, remind
from engine.rules import (
    CLEAR,
    ROUTINE,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, exclude_history, exclude_limited_life_expectancy
from engine.rules.history import turned
from engine.rules.prevention.due import dated, due, only, only_ages
from engine.rules.prevention.smoking import Smoking, quit_by, smoking
from engine.rules.prevention.stool import unanswered_positive
from engine.terminology import CODE, LAB
from engine.text import count

_EMORY = "https://earlydetectionconnection.emory.edu/screening-information"
VANDERBILT = "https://vimbook.vumc.org/outpatient-medicine/preventive-medicinescreening"

_COLORECTAL_TESTS = {
    CODE.colonoscopy: years(10),
    CODE.stool_blood_test: years(1),
    CODE.stool_dna_test: years(3),
    CODE.ct_colonography: years(5),
    CODE.sigmoidoscopy: years(5),
}


@rule(
    "prev-colorectal",
    "Colorectal screening due",
    tier=ROUTINE,
    source=Source("USPSTF 2021 colorectal cancer screening", Checked.SECONDARY, _EMORY),
    severity=0.4,
    version=2,
)
def colorectal(chart: Snapshot, *, from_age: float = 45, to_age: float = 75) -> Answer:
    """Screening prevents deaths from colorectal cancer, whichever test the patient chooses.

    Fires from age {from_age} to {to_age} with no colonoscopy in 10 years, sigmoidoscopy or CT
    colonography in 5, stool DNA test in 3 or FIT in 1. Not after total colectomy, nor with cancer,
    polyps, inflammatory bowel disease or a hereditary syndrome, which have their own schedules,
    nor after a positive stool test, which needs a colonoscopy.
    """
    only_ages(chart, from_age, to_age)
    for test, interval in _COLORECTAL_TESTS.items():
        if chart.done(test, interval):
            return CLEAR
    exclude_history(chart, CODE.total_colectomy, CODE.colorectal_surveillance)
    exclude_limited_life_expectancy(chart)
    if unanswered_positive(chart):
        raise Excluded("A positive stool test needs a colonoscopy, not more screening")
    earlier = {test: fact for test in _COLORECTAL_TESTS if (fact := chart.done(test))}
    last = max(earlier, key=lambda test: earlier[test].when, default=None)
    history = f"the last was a {last.name} {dated(earlier[last].when)}" if last else ""
    ran_out = (_COLORECTAL_TESTS[test].after(fact.when.day) for test, fact in earlier.items())
    return fired(
        f"Colorectal screening is due: {history or 'none on record'}",
        evidence=[chart.patient, *earlier.values()],
        searched="Looked for a colonoscopy in 10 years, a sigmoidoscopy or CT colonography in 5, "
        "a stool DNA test in 3 and a FIT in 1",
        sought=[CODE.colonoscopy, CODE.stool_blood_test],
        steps=[
            order(CODE.stool_blood_test, "or colonoscopy, if they prefer"),
            remind(
                "colon cancer screening", "Colon screening can be a test at home or a colonoscopy."
            ),
        ],
        since=max([turned(chart, from_age), *ran_out]),
    )


@rule(
    "prev-breast",
    "Mammogram due",
    tier=ROUTINE,
    source=Source("USPSTF 2024 breast cancer screening", Checked.SECONDARY, _EMORY),
    severity=0.4,
)
def breast(
    chart: Snapshot,
    *,
    from_age: float = 40,
    to_age: float = 74,
    every_months: float = 24,
    grace_months: float = 3,
) -> Answer:
    """Mammography lowers the chance of dying of breast cancer by finding it early.

    Fires for a woman aged {from_age} to {to_age} with no mammogram in {every_months} months, plus
    {grace_months} months' grace. Not after bilateral mastectomy, nor after breast cancer, which has
    its own follow-up.
    """
    only(chart, Sex.FEMALE, from_age, to_age)
    interval = months(every_months + grace_months)
    if chart.done(CODE.mammogram, interval):
        return CLEAR
    exclude_history(chart, CODE.bilateral_mastectomy, CODE.breast_cancer)
    if chart.had(CODE.left_mastectomy) and chart.had(CODE.right_mastectomy):
        raise Excluded("History of mastectomy on both sides")
    exclude_limited_life_expectancy(chart)
    return due(
        chart,
        "Mammogram",
        order(CODE.mammogram, "screening"),
        remind("a mammogram"),
        searched=f"Looked for a mammogram in the last {interval}",
        from_age=from_age,
        last=chart.done(CODE.mammogram),
        lasts=months(every_months),
    )


@rule(
    "prev-cervical",
    "Cervical screening due",
    tier=ROUTINE,
    source=Source("USPSTF 2018 cervical cancer screening", Checked.SECONDARY, VANDERBILT),
    severity=0.4,
)
def cervical(
    chart: Snapshot,
    *,
    from_age: float = 21,
    to_age: float = 65,
    hpv_from_age: float = 30,
    pap_years: float = 3,
    hpv_years: float = 5,
) -> Answer:
    """Most cervical cancers arise in women who have not been screened on schedule.

    Fires for a woman aged {from_age} to {to_age} with no Pap test in {pap_years} years and, from
    age {hpv_from_age}, no high-risk HPV test in {hpv_years}. Not once the cervix is removed, nor
    with HIV or an earlier abnormal result, which have their own schedules. A hysterectomy of
    unstated extent leaves the answer unknown.
    """
    only(chart, Sex.FEMALE, from_age, to_age)
    by_hpv = chart.age >= hpv_from_age
    if chart.done(CODE.cervical_cytology, years(pap_years)) or (
        by_hpv and chart.done(CODE.hpv_test, years(hpv_years))
    ):
        return CLEAR
    exclude_history(chart, CODE.cervix_removed, CODE.cervical_surveillance, CODE.hiv)
    if chart.had(CODE.hysterectomy):
        raise Unknown("The record of hysterectomy does not say whether the cervix was removed")
    last, lasts = chart.done(CODE.cervical_cytology), years(pap_years)
    hpv = chart.done(CODE.hpv_test) if by_hpv else None
    if hpv and (not last or years(hpv_years).after(hpv.when.day) > lasts.after(last.when.day)):
        last, lasts = hpv, years(hpv_years)
    return due(
        chart,
        "Cervical screening",
        order(CODE.hpv_test, "alone or with a Pap test")
        if by_hpv
        else order(CODE.cervical_cytology),
        remind("cervical cancer screening"),
        searched=f"Looked for a Pap test in {years(pap_years)}"
        + f" and an HPV test in {years(hpv_years)}" * by_hpv,
        from_age=from_age,
        last=last,
        lasts=lasts,
    )


@rule(
    "prev-lung",
    "Lung cancer screening due",
    tier=ROUTINE,
    source=Source("USPSTF 2021 lung cancer screening", Checked.SECONDARY, _EMORY),
    severity=0.45,
    version=2,
)
def lung(
    chart: Snapshot,
    *,
    from_age: float = 50,
    to_age: float = 80,
    pack_years: float = 20,
    quit_years: float = 15,
    every_months: float = 12,
) -> Answer:
    """A yearly low-dose CT lowers the chance that a heavy smoker dies of lung cancer.

    Fires from age {from_age} to {to_age} with {pack_years} pack-years or more, in someone who
    smokes or is not known to have quit over {quit_years} years ago, with no chest CT in
    {every_months} months. A diagnostic CT counts, since it shows the same. When pack-years are
    missing, or a pack a day since they were counted would reach the limit, it cannot tell. Not
    with lung cancer, nor for someone unfit for surgery.
    """
    only_ages(chart, from_age, to_age)
    status = smoking(chart)
    if (status and not status.ever) or chart.done(CODE.chest_ct, months(every_months)):
        return CLEAR
    if not status:
        raise Unknown("Smoking status is not recorded")
    stopped = quit_by(chart, status)
    if stopped and stopped < years(quit_years).before(chart.today):
        return CLEAR
    smoked = chart.latest(LAB.pack_years)
    if smoked and smoked.below(pack_years):
        smoked_since = (chart.today - smoked.day).days // 365 if status.current else 0
        if smoked.value + smoked_since < pack_years:
            return CLEAR
    exclude_history(chart, CODE.lung_cancer)
    exclude(chart, CODE.unfit_for_lung_surgery)
    exclude_limited_life_expectancy(chart)
    if not smoked or smoked.below(pack_years):
        counted = f"were last counted {dated(smoked.when)}" if smoked else "are not recorded"
        raise Unknown(f"Pack-years {counted}: ask, to tell whether lung screening is due")
    condition = "" if status.current else f"if they quit within the last {years(quit_years)}"
    return due(
        chart,
        "Lung cancer screening",
        assess("Discuss the benefits and harms of lung cancer screening"),
        order(CODE.low_dose_chest_ct, condition),
        searched=f"Looked for a chest CT in the last {months(every_months)}",
        from_age=from_age,
        last=chart.done(CODE.chest_ct),
        lasts=months(every_months),
        reason=f"{_habit(status)}, {smoked.comparator}{count(int(smoked.value), 'pack-year')}",
        because=[smoked, status.history],
    )


def _habit(status: Smoking) -> str:
    return "smokes" if status.current else "used to smoke"
