"""XML that is safe to open, and elements in which whatever is absent reads as empty."""

import re
from collections.abc import Iterator

from lxml import etree

_XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_LINES = {"paragraph", "item", "tr", "br", "caption", "table", "list"}
_CELLS = {"td", "th"}
_UNSEEN = re.compile("[\u200b\ufeff]")


def parse(data: bytes, *, recover: bool = False) -> Node:
    """Raises `ValueError` or `XMLSyntaxError`. libxml2's own limits on depth and size stay on."""
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        recover=recover,
    )
    root = etree.fromstring(data, parser)
    if root is not None and root.getroottree().docinfo.doctype:
        raise ValueError("It has a DOCTYPE, which no C-CDA document needs, so it was not read")
    return Node(root)


class Node:
    """`node / "a" / "b"` is the first such child, by its name without a namespace."""

    __slots__ = ("_children", "element")

    def __init__(self, element: etree._Element | None) -> None:
        self.element = element
        self._children: dict[str, list[Node]] | None = None

    def __bool__(self) -> bool:
        return self.element is not None

    def __truediv__(self, name: str) -> Node:
        found = self.all(name)
        return found[0] if found else ABSENT

    def __getitem__(self, attribute: str) -> str:
        return "" if self.element is None else self.element.get(attribute, "").strip()

    def all(self, name: str) -> list[Node]:
        if self._children is None:
            self._children = {}
            for child in () if self.element is None else self.element:
                self._children.setdefault(_name(child), []).append(Node(child))
        return self._children.get(name, [])

    def inside(self, name: str) -> Iterator[Node]:
        """Every descendant of that name."""
        return map(Node, () if self.element is None else self.element.iter(f"{{*}}{name}"))

    def has(self, path: str) -> bool:
        return self.element is not None and self.element.find(path) is not None

    def around(self, name: str) -> Node:
        """The nearest ancestor of that name."""
        above = () if self.element is None else self.element.iterancestors(f"{{*}}{name}")
        return Node(next(iter(above), None))

    @property
    def name(self) -> str:
        return "" if self.element is None else _name(self.element)

    @property
    def type(self) -> str:
        return self[_XSI_TYPE].rpartition(":")[2]

    @property
    def line(self) -> int | None:
        return None if self.element is None else self.element.sourceline

    @property
    def xml(self) -> str:
        if self.element is None:
            return ""
        return etree.tostring(self.element, encoding="unicode", with_tail=False)

    @property
    def words(self) -> str:
        """All its text, on one line."""
        return " ".join(self.prose.split())

    @property
    def prose(self) -> str:
        """Narrative as plain text: a line for each paragraph, item or row."""
        if self.element is None:
            return ""
        lines = _UNSEEN.sub("", "".join(_pieces(self.element))).split("\0")
        return "\n".join(filter(None, (" ".join(line.split()).strip("| ") for line in lines)))


ABSENT = Node(None)


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _pieces(element: etree._Element) -> Iterator[str]:
    name = _name(element)
    if element.get("revised") == "delete":
        return
    edge = "\0" if name in _LINES else ""
    yield edge + (element.text or "")
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""
    yield " | " if name in _CELLS else edge
