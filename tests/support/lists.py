"""Spreadsheets for tests, written as real files."""

import os
from itertools import count

from openpyxl import Workbook

from app.tables import mapping
from tests.support.importing import Practice

PATIENTS = """\
MRN,Last Name,First Name,DOB,Sex,Phone
00101,Peña,Ana,03/14/1958,F,555-0101
00102,O'Neil,Tom,11/30/1949,M,555-0102
"""


class Office(Practice):
    """A practice that has only lists. Each file is newer than the one before."""

    _times = count(1_790_000_000, 60)

    def save(self, content, name="list.csv", folder=None):
        """`content` is text, bytes, or a workbook's rows by sheet."""
        path = (folder or self.new_folder()) / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            book = Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (saved := next(self._times), saved))
        return path

    def list(self, content, name="list.csv"):
        return self.load(self.save(content, name))

    def map(self, path, **answers):
        tables = [each.answered(**answers) for each in mapping.find(self.workspace, [path])]
        return mapping.import_as(self.workspace, [path], tables)

    def chart(self, mrn="101"):
        [chart] = (c for c in self.charts().values() if c.patient.mrn.lstrip("0") == mrn)
        return chart

    def facts(self, kind, patient="101"):
        return [fact for fact in self.chart(patient).facts if isinstance(fact, kind)]

    def values(self, patient="101"):
        return super().values(patient)

    def assessment(self, patient="101"):
        return super().assessment(self.chart(patient).patient.id)

    def status(self, rule, patient="101"):
        return super().status(rule, patient)
