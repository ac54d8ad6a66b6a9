"""A small release in the layout of RxTerms. Its codes are made up."""

import zipfile

COLUMNS = (
    "RXCUI|GENERIC_RXCUI|TTY|FULL_NAME|RXN_DOSE_FORM|FULL_GENERIC_NAME|BRAND_NAME|DISPLAY_NAME"
    "|ROUTE|NEW_DOSE_FORM|STRENGTH|SUPPRESS_FOR|DISPLAY_NAME_SYNONYM|IS_RETIRED|SXDG_RXCUI"
    "|SXDG_TTY|SXDG_NAME|PSN"
)
CURRENT = {
    "90000001": "metformin hydrochloride 625 MG Oral Tablet",
    "90000002": "zorblaxib 5 MG Oral Tablet [Zorbex]",
}
RETIRED = {"90000003": "amoxicillin 300 MG Oral Capsule"}


def text(names):
    rows = (f"{code}||SCD|{name}{'|' * 14}" for code, name in names.items())
    return "".join(f"{line}\r\n" for line in (COLUMNS, *rows))


def release(folder, current=CURRENT, version="202611"):
    path = folder / f"RxTerms{version}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"RxTerms{version}.txt", text(current))
        archive.writestr(f"RxTermsArchive{version}.txt", text(RETIRED))
        archive.writestr(f"RxTermsIngredients{version}.txt", "RXCUI|INGREDIENT|ING_RXCUI\r\n")
    return path
