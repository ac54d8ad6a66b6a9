"""The window's own icon, in the forms that each system wants."""

from importlib.resources import files
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_SIDE = 1024
# The strip down the side of the Windows installer, at twice its size for sharp screens.
_BANNER, _BANNER_COLOR = (328, 628), "#E9EEFC"


def draw(folder: Path) -> None:
    icon = _rendered()
    icon.resize((256, 256)).save(folder / "praxis.png")
    icon.save(folder / "praxis.ico")

    inset = Image.new("RGBA", icon.size)  # The Dock's icons leave a wider margin.
    inset.paste(icon.resize((880, 880)), (72, 72))
    inset.save(folder / "praxis.icns")

    banner, small = Image.new("RGB", _BANNER, _BANNER_COLOR), icon.resize((192, 192))
    banner.paste(small, (68, 68), small)
    banner.save(folder / "banner.bmp")


def _rendered() -> Image.Image:
    image = QImage(_SIDE, _SIDE, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer((files("ui.window") / "praxis.svg").read_bytes()).render(painter)
    return Image.frombytes("RGBA", (_SIDE, _SIDE), bytes(image.constBits()))
