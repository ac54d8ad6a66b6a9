"""Remakes the screenshots that the manual shows: `uv run python docs/images/make.py`.

To add one, show `images/NAME.png` on a page, named as `praxis demo --screenshots` names it.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from ui.cli import praxis

HERE = Path(__file__).parent
PAGES = [HERE.parents[1] / "README.md", *HERE.parent.glob("*.md")]


def main() -> None:
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    with TemporaryDirectory() as scratch:
        praxis(["demo", "--screenshots", scratch], standalone_mode=False)
        for name in set(re.findall(r"images/([\w-]+\.png)", manual)):
            with Image.open(Path(scratch, name)) as screen:
                # The window has few colors, so a palette looks the same in far fewer bytes.
                small = screen.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
            small.save(HERE / name, optimize=True)


if __name__ == "__main__":
    main()
