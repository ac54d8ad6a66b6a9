import pytest

from engine.facts import Concept
from engine.terminology import lab_names


@pytest.mark.parametrize(
    ("name", "sent", "first"),
    [
        ("POTASS SER", [(4.1, "mEq/L")], "potassium"),
        ("GLUC", [(99, "mg/dL")], "glucose"),
        ("Triglyc.", [], "triglycerides"),
        ("Creatnine", [(1.1, "")], "creatinine"),
        ("Low Density Lipoprotein Cholesterol", [], "LDL"),
        ("Platelets [#/volume] in Blood by Automated count", [(250, "10*3/uL")], "platelets"),
        ("Hgb glycated", [(7.2, "%")], "A1c"),
        ("Potassium (Quest)", [(140, "mmol/L")], None),
        ("Neutrophils auto", [(61, "%")], None),
        ("POTASS UR", [(4.1, "mmol/L")], None),
        ("Glucose, Pleural", [], None),
        ("Hemoglobin A2", [], None),
        ("Hemoglobin A 1c", [(7.2, "%")], "A1c"),
        ("Creatine kinase", [], None),
        ("Non-HDL cholesterol", [(130, "mg/dL")], None),
    ],
)
def test_the_first_suggestion(name, sent, first):
    found = lab_names.likely(Concept((), (name,)), sent)
    assert (found[0].name if found else None) == first
