from tests.support.charts import (
    URGENT,
    answer,
    appointment,
    clear,
    diagnosis,
    excluded,
    fires,
    procedure,
    report,
    table,
    unknown,
)


def mammogram(conclusion, ago=45):
    return report("loinc:24606-6", ago, conclusion)


def ct(conclusion, ago=45):
    return report("CT chest", ago, conclusion)


def pap(conclusion, ago=61):
    return report("loinc:10524-7", ago, conclusion)


CASES = {
    "fu-abnormal-imaging": [
        fires("0", mammogram("BI-RADS 0", 31), tier=URGENT, step="diagnostic mammogram"),
        fires("4", mammogram("BIRADS Category: 4B, suspicious"), says="BI-RADS 4", step="biopsy"),
        fires("coded 5", mammogram("snomed:397145000"), says="BI-RADS 5"),
        fires("as an answer", answer("BI-RADS assessment", "4", 45)),
        fires("the worse side", mammogram("Left BI-RADS 1. Right BI-RADS 0.")),
        fires("0, then 4", mammogram("BI-RADS 0", 80), mammogram("BI-RADS 4"), step="biopsy"),
        fires("4, then a scan", mammogram("BI-RADS 4"), procedure("Breast ultrasound", 20)),
        fires("film", report("Chest X-ray", 45, "No effusion. Right upper lobe mass."), step="CT"),
        fires("CT", ct("9 mm spiculated nodule"), step="pulmonology"),
        fires("4B", ct("Lung-RADS 4B"), says="Lung-RADS 4B"),
        fires("4A, past its repeat", ct("Lung-RADS category 4A", 130), step="3-month repeat"),
        fires("HSIL", pap("HSIL"), step="colposcopy", never="Message"),
        fires("ASC-H", pap("Atypical squamous cells, cannot exclude HSIL")),
        fires("as a diagnosis", diagnosis("icd10:R87.613", 90)),
        clear("30 days", mammogram("BI-RADS 0", 30)),
        clear("benign", mammogram("BI-RADS 2")),
        clear("a prior grade", mammogram("Previously BI-RADS 4, now BI-RADS 2")),
        clear("more views", mammogram("BI-RADS 0"), procedure("cpt:77065", 20)),
        clear("biopsied", mammogram("BI-RADS 5"), procedure("cpt:19083", 20)),
        clear("denied", ct("No suspicious pulmonary nodule or lung mass")),
        clear("4A, waiting", ct("Lung-RADS 4A", 100)),
        clear("seen", ct("Lung-RADS 4X"), procedure("Bronchoscopy", 10)),
        clear("normal Pap", pap("Negative for intraepithelial lesion or malignancy")),
        clear("low-grade", pap("LSIL")),
        clear("60 days", pap("HSIL", 60)),
        clear("colposcopy", pap("HSIL"), procedure("cpt:57454", 10)),
        excluded("no studies"),
        excluded("booked", mammogram("BI-RADS 4"), appointment(5, "Breast biopsy"), says="booked"),
        excluded("hospice", mammogram("BI-RADS 4"), diagnosis("icd10:Z51.5", 9)),
        excluded("known cancer", ct("Lung mass"), diagnosis("icd10:C34.90")),
        unknown("no conclusion", mammogram(None)),
    ],
}

test_rule = table(CASES)
