"""Where each threshold comes from, and the page on which it was seen."""

from engine.rules import Checked, Source

_AKI = "KDIGO 2012 guideline for acute kidney injury"
_CKD = "KDIGO 2024 guideline for chronic kidney disease"
# Quotes the guideline's recommendations and practice points by number.
_QUOTED = (
    "https://github.com/voho0000/medical-note-smart-on-fhir/blob/"
    "2ceee545362741855ff39f24f2f9089a29a66297/"
    "features/clinical-decision-support/knowledge-packs/kdigo-ckd-2024.ts"
)

AKI = Source(_AKI, Checked.SECONDARY, "https://milho.net/topic/defining-aki/")
AFTER_AKI = Source(
    _AKI, Checked.PARTLY, "https://pmc.ncbi.nlm.nih.gov/articles/PMC8016399/table/T1"
)
CKD = Source(_CKD, Checked.SECONDARY, _QUOTED)
CKD_IN_PART = Source(_CKD, Checked.PARTLY, _QUOTED)
MONITORING = Source(f"{_CKD}; AHA/ACC 2025 blood pressure guideline", Checked.PARTLY, _QUOTED)
PROGRESSION = Source(
    "KDIGO 2012 guideline for chronic kidney disease",
    Checked.SECONDARY,
    "http://thatnews.online/articles_j91eka.html",
)
POTASSIUM = Source(
    f"{_CKD}; UK Kidney Association 2023",
    Checked.PARTLY,
    "https://gpnotebook.com/podcasts/renal-medicine/ep-181-management-of-hyperkalaemia-in-primary-care",
)
