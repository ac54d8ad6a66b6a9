"""Diagnoses, allergens, vaccines, procedures and questions, with their codes."""

from app.synthetic.elements import Json, concept


def _problem(text: str, icd10: str, snomed: str) -> Json:
    return concept(text, icd10=icd10, snomed=snomed)


HYPERTENSION = _problem("Essential hypertension", "I10", "59621000")
HYPERLIPIDEMIA = _problem("Hyperlipidemia", "E78.5", "55822004")
TYPE_2_DIABETES = _problem("Type 2 diabetes mellitus", "E11.9", "44054006")
TYPE_1_DIABETES = _problem("Type 1 diabetes mellitus", "E10.9", "46635009")
PREDIABETES = _problem("Prediabetes", "R73.03", "714628002")
CKD_3A = _problem("Chronic kidney disease, stage 3a", "N18.31", "700378005")
CKD_3B = _problem("Chronic kidney disease, stage 3b", "N18.32", "700379002")
ATRIAL_FIBRILLATION = _problem("Atrial fibrillation", "I48.91", "49436004")
SYSTOLIC_HEART_FAILURE = _problem("Chronic systolic heart failure", "I50.22", "441481004")
DIASTOLIC_HEART_FAILURE = _problem("Chronic diastolic heart failure", "I50.32", "441530006")
CORONARY_DISEASE = _problem("Coronary artery disease", "I25.10", "53741008")
HYPOTHYROIDISM = _problem("Hypothyroidism", "E03.9", "40930008")
ASTHMA = _problem("Asthma", "J45.909", "195967001")
DEPRESSION = _problem("Major depressive disorder", "F32.9", "370143000")
REFLUX = _problem("Gastroesophageal reflux disease", "K21.9", "235595009")
OBESITY = _problem("Obesity", "E66.9", "414916001")
KNEE_ARTHRITIS = _problem("Osteoarthritis of knee", "M17.9", "239873007")
GASTROENTERITIS = _problem("Gastroenteritis", "K52.9", "25374005")
CELLULITIS = _problem("Cellulitis", "L03.90", "128045006")
PREGNANCY = _problem("First pregnancy, first trimester", "Z34.01", "77386006")
FALLS = _problem("Repeated falls", "R29.6", "279992002")
DEMENTIA = _problem("Alzheimer's disease", "G30.9", "26929004")
PANCREATIC_CANCER = _problem("Pancreatic cancer", "C25.9", "363418001")
PALLIATIVE_CARE = _problem("Hospice care", "Z51.5", "170935008")

ALLERGIES = (
    (concept("Penicillin G", rxnorm="7980"), "medication", concept("Hives", snomed="126485001")),
    (concept("Amoxicillin", rxnorm="723"), "medication", concept("Rash", snomed="271807003")),
    (
        concept("Sulfamethoxazole", rxnorm="10180"),
        "medication",
        concept("Rash", snomed="271807003"),
    ),
    (concept("Codeine", rxnorm="2670"), "medication", concept("Nausea", snomed="422587007")),
    (concept("Peanut", snomed="762952008"), "food", concept("Hives", snomed="126485001")),
    (concept("Latex", snomed="111088007"), "environment", concept("Itching", snomed="418290006")),
)
PENICILLIN_ALLERGY = ALLERGIES[0]

FLU_VACCINE = concept("Influenza vaccine", cvx="140")
HIGH_DOSE_FLU_VACCINE = concept("Influenza vaccine, high dose", cvx="135")
COVID_VACCINE = concept("COVID-19 vaccine, mRNA", cvx="309")
TDAP_VACCINE = concept("Tdap vaccine", cvx="115")
HEPATITIS_B_VACCINE = concept("Hepatitis B vaccine, adjuvanted", cvx="189")
PNEUMOCOCCAL_VACCINE = concept("Pneumococcal conjugate vaccine, PCV20", cvx="216")
ZOSTER_VACCINE = concept("Zoster vaccine, recombinant", cvx="187")
RSV_VACCINE = concept("RSV vaccine, adjuvanted", cvx="303")

COLONOSCOPY = concept("Colonoscopy", snomed="73761001")
MAMMOGRAM = concept("Screening mammography", snomed="24623002")
PAP_TEST = concept("Cervical cytology (Pap test)", loinc="10524-7")
BONE_DENSITY = concept("Bone density scan (DXA)", snomed="312681000")
AORTIC_ULTRASOUND = concept("Ultrasound screening for abdominal aortic aneurysm", cpt="76706")
LUNG_CT = concept("Low-dose CT for lung cancer screening", cpt="71271")
RETINAL_EXAM = concept("Diabetic retinal eye exam", snomed="722161008")
FOOT_EXAM = concept("Diabetic foot examination", snomed="401191002")
CESSATION_COUNSELING = concept("Smoking cessation education", snomed="225323000")
CORONARY_STENT = concept("Percutaneous coronary intervention", snomed="415070008")
HOSPICE_CARE = concept("Hospice care", snomed="385763009")

HEPATITIS_C_TEST = concept("Hepatitis C antibody", loinc="13955-0")
HIV_TEST = concept("HIV 1 and 2 antigen and antibody", loinc="56888-1")
CHLAMYDIA_TEST = concept("Chlamydia trachomatis DNA", loinc="21613-5")
STOOL_TEST = concept("Fecal immunochemical test (FIT)", loinc="29771-3")
FALLS_SCREEN = concept("Fall risk assessment", loinc="73830-2")
SMOKING_STATUS = concept("Tobacco smoking status", loinc="72166-2")

NEGATIVE = concept("Negative", snomed="260385009")
LOW_RISK = concept("Low risk", snomed="723505004")
NEVER_SMOKED = concept("Never smoked tobacco", snomed="266919005")
FORMER_SMOKER = concept("Ex-smoker", snomed="8517006")
SMOKER = concept("Smokes tobacco daily", snomed="449868002")

CHECKUP = concept("Annual checkup", snomed="162673000")
FOLLOW_UP = concept("Follow-up visit", snomed="390906007")
PROBLEM_VISIT = concept("Problem visit", snomed="185347001")
HOSPITAL_STAY = concept("Hospital admission", snomed="32485007")

PROGRESS_NOTE = concept("Progress note", loinc="11506-3")
DISCHARGE_SUMMARY = concept("Discharge summary", loinc="18842-5")
