"""What the readers make of some bytes, without a workspace."""

from io import BytesIO
from pathlib import PurePosixPath

from app.intake import formats
from engine.intake.records import Parcel
from sync.files import InputFile


def parcel_of(content, name="sent"):
    data = content.encode() if isinstance(content, str) else content
    whole = Parcel()
    file = InputFile(PurePosixPath(name), len(data), lambda: BytesIO(data))
    for parcel, _ in formats.reader_for(None, file).parcels(file):
        whole.add(parcel)
    return whole
