"""Where each threshold comes from, and the page on which it was seen.

The pages restate earlier editions of the yearly Standards, so none checks the 2026 text itself.
"""

from engine.rules import Checked, Source

_ADA = "ADA Standards of Care 2026"
_SCHEDULE = "http://www.sw.org/HealthLibrary?page=Diabetes%20and%20Standards%20of%20Medical%20Care"
_CRITERIA = "https://ada.silverchair.com/view-large/3046074"

ADA = Source(_ADA)
SCHEDULE = Source(_ADA, Checked.SECONDARY, _SCHEDULE)
EYES = Source(_ADA, Checked.PARTLY, _SCHEDULE)
DIAGNOSIS = Source(_ADA, Checked.PRIMARY, _CRITERIA)
PREDIABETES = Source(_ADA, Checked.PARTLY, _CRITERIA)
GOALS = Source(
    _ADA,
    Checked.PARTLY,
    "https://eguideline.guidelinecentral.com/i/66809-diabetes-mellitus-in-adults-ada/14",
)
LOWS = Source(
    _ADA, Checked.PARTLY, "https://chaitanya.com.np/2023/08/ada-hypoglycemia-classification-2022/"
)
GLUCAGON = Source(
    _ADA,
    Checked.PARTLY,
    "https://d-mars.com/ready-to-use-glucagon-emphasized-in-latest-diabetes-guidelines",
)
OVERTREATMENT = Source(
    _ADA,
    Checked.PARTLY,
    "https://diabetesjournals.org/care/article/48/1/47/157618/"
    "Understanding-Diabetes-Overtreatment-in-Older",
)
HEART = Source(_ADA, Checked.SECONDARY, "https://alosahealth.org/?p=76")
STATINS = Source(
    f"ACC/AHA cholesterol guideline; {_ADA}",
    Checked.SECONDARY,
    "https://eguideline.guidelinecentral.com/i/1512420/9",
)
B12 = Source(
    f"{_ADA}; metformin label",
    Checked.PARTLY,
    "https://www.carilionclinic.org/news/"
    "482---dm-standards-of-care-2023-part-2--meds-best-investment-2023/",
)
LIVER = Source(
    "AASLD 2023 guidance on fatty liver disease",
    Checked.PARTLY,
    "https://www.chronicliverdisease.org/disease_focus/articles/article.cfm?id=22293&dstate=nash",
)
