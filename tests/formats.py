"""What the readers make of some bytes, without a workspace."""

from io import BytesIO
from pathlib import PurePosixPath

from app import formats
from engine.records import Parcel
from sync.files import InputFile


def parcel_of(content, name="sent"):
    data = content.encode() if isinstance(content, str) else content
    whole = Parcel()
    for parcel, _ in formats.read(
        None, InputFile(PurePosixPath(name), len(data), lambda: BytesIO(data))
    ):
        whole.add(parcel)
    return whole
