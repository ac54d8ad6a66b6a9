"""The gaps that a patient can be reminded of, and the words for each."""

from enum import Enum, auto

from msgspec import Struct

from engine.findings.steps import DUE, IF_DONE


class Privacy(Enum):
    USUAL = auto()
    # Never where a proxy might read or hear it.
    SENSITIVE = auto()
    # Nor ever in writing.
    SPOKEN_ONLY = auto()


class Gap(Struct, frozen=True):
    id: str
    title: str
    # A rule, or one finding of it as "rule/part".
    finding: str
    # Ends the sentence "You are due for".
    what: str
    why: str
    privacy: Privacy = Privacy.USUAL

    @property
    def rule(self) -> str:
        return self.finding.partition("/")[0]

    @property
    def advice(self) -> str:
        return f"{DUE}{self.what}. {self.why}"

    def paragraphs(self, phone: str) -> list[str]:
        call = (
            f"Please call us{f' at {phone}' * bool(phone)} to set this up, or with any questions."
        )
        return [self.advice, call, IF_DONE, _TO_STOP]


_TO_STOP = "If you would rather not get reminders like this one, let us know and we will stop."
_LAB_TEST = "It tells us whether your treatment is still right for you."
_UNFELT = "Kidney problems often cause no symptoms, and can be treated when found early."

_GAPS = (
    Gap("colorectal", "Colorectal screening", "prev-colorectal", "colon cancer screening",
        "Screening can find cancer early, when it is easier to treat. "
        "It can be a test that you do at home, or a colonoscopy."),
    Gap("mammogram", "Mammogram", "prev-breast", "a mammogram",
        "This X-ray can find breast cancer early, when it is easier to treat."),
    Gap("cervical", "Cervical screening", "prev-cervical", "cervical cancer screening",
        "This short test can find changes before they turn into cancer.", Privacy.SENSITIVE),
    Gap("lung", "Lung cancer screening", "prev-lung", "a talk about lung cancer screening",
        "A quick scan can find lung cancer early. We can help you decide if it is right for you.",
        Privacy.SENSITIVE),
    Gap("aneurysm", "Aortic aneurysm screening", "prev-aaa",
        "a one-time ultrasound of the main artery in your belly",
        "It does not hurt, and it can find a weak spot before that causes harm."),
    Gap("bone-density", "Bone density scan", "prev-osteoporosis", "a bone density scan",
        "It shows whether your bones have become thin, which can be treated."),
    Gap("diabetes-screen", "Diabetes screening", "prev-diabetes-screen",
        "a blood test for diabetes", "High blood sugar can do harm long before you feel it."),
    Gap("a1c", "A1c in diabetes", "dm-a1c-overdue",
        "an A1c, the blood test that shows your average blood sugar", _LAB_TEST),
    Gap("diabetic-kidney", "Kidney screen in diabetes", "dm-kidney-screen",
        "your yearly kidney check, with a blood or urine test", _UNFELT),
    Gap("eye-exam", "Eye exam in diabetes", "dm-eye-exam", "an eye exam",
        "It can find damage to the back of the eye before your sight changes."),
    Gap("foot-exam", "Foot exam in diabetes", "dm-foot-exam", "your yearly foot check",
        "It can find problems with feeling or blood flow before they lead to sores."),
    Gap("lipids", "Lipid panel", "cv-lipid-recheck", "a cholesterol blood test", _LAB_TEST),
    Gap("kidney-monitoring", "Kidney monitoring", "kid-monitoring-overdue",
        "a kidney check, with a blood or urine test", _LAB_TEST),
    Gap("potassium", "Potassium and creatinine", "med-rasi-diuretic-labs",
        "a routine blood test", "It checks that your medicines are still safe for you."),
    Gap("flu", "Flu vaccine", "prev-vax-influenza", "a flu shot",
        "A shot each year lowers your chance of getting very sick with the flu."),
    Gap("pneumococcal", "Pneumococcal vaccine", "prev-vax-pneumococcal", "a pneumonia vaccine",
        "It helps protect you from serious infections of the lungs and blood."),
    Gap("rsv", "RSV vaccine", "prev-vax-rsv", "a one-time RSV vaccine",
        "RSV is a virus that can cause a serious lung infection."),
    Gap("shingles", "Shingles vaccine", "prev-vax-zoster", "a shingles shot",
        "Two doses prevent most cases of shingles, a painful rash."),
    Gap("tetanus", "Tetanus booster", "prev-vax-tdap-hepb/tetanus", "a tetanus booster",
        "Adults need one every ten years."),
    Gap("hepatitis-b", "Hepatitis B vaccine", "prev-vax-tdap-hepb/hepatitis_b",
        "a hepatitis B shot", "It protects your liver from a serious infection.",
        Privacy.SENSITIVE),
    Gap("hepatitis-c-hiv", "Hepatitis C or HIV screening", "prev-hcv-hiv",
        "a one-time blood test for hepatitis C or HIV",
        "We offer it to all adults in your age group.", Privacy.SPOKEN_ONLY),
    Gap("chlamydia", "Chlamydia screening", "prev-chlamydia",
        "a routine test for chlamydia and gonorrhea",
        "These are common, often cause no symptoms, and can be cured.", Privacy.SPOKEN_ONLY),
)  # fmt: skip

GAPS = {gap.id: gap for gap in _GAPS}
