"""What import and review are measured against."""

import json
from pathlib import Path
from time import process_time


def parse(files: list[Path]) -> float:
    """In processor-seconds, so that no wait for the disk makes Praxis look better."""
    began = process_time()
    for path in files:
        with path.open("rb") as file:
            for document in [file.read()] if path.suffix == ".json" else file:
                json.loads(document)
    return process_time() - began
