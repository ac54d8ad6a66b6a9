"""Which earlier problems an import has put right."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from engine.intake.records import Fault, Parcel


class Repairs:
    def __init__(self, faults: Iterable[Fault]) -> None:
        self._mended_by: dict[tuple[str, ...], list[Fault]] = defaultdict(list)
        self._names: set[str] = set()
        for fault in faults:
            self._names.add(_file_name(fault.file))
            for arrival in (
                ("path", fault.file),
                # Another patient's file can have the same name, so it must also mention this one.
                ("name", _file_name(fault.file), fault.subject),
                ("record", fault.source, fault.subject),
                ("whole", fault.subject),
            ):
                self._mended_by[arrival].append(fault)
        self.made: set[Fault] = set()

    def may_be_mended_by(self, file: str) -> bool:
        return _file_name(file) in self._names

    def notice(self, parcel: Parcel, file: str) -> None:
        if not self._mended_by:
            return
        subjects = {"", *(r.subject for r in parcel.records), *(f.subject for f in parcel.faults)}
        arrivals: list[tuple[str, ...]] = [("path", file)]
        arrivals += (("name", _file_name(file), subject) for subject in subjects)
        for record in parcel.records:
            arrivals += (("record", record.source, subject) for subject in (record.subject, ""))
            if record.subject in parcel.whole:
                arrivals += (("whole", name) for name in (record.subject, *record.aliases))
        self.made.update(fault for each in arrivals for fault in self._mended_by.get(each, ()))


def _file_name(path: str) -> str:
    """A fresh export lands in a new folder, so a file is known again by its name."""
    return PurePosixPath(path).name.lower().removesuffix(".gz")
