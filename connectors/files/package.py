"""The ZIP of XML files that an xlsx, ods or docx file is."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from config.settings.limits import LimitSettings
from connectors.files.errors import past_limit

Element: TypeAlias = etree._Element
# A tree takes some twenty times the memory of its XML, so only streamed members may fill the unpacked limit.
TREE_SHARE = 4


class Package:
    def __init__(self, data: bytes, limits: LimitSettings) -> None:
        self._zip = ZipFile(BytesIO(data))
        self._limits = limits
        self._members = {m.filename.replace("\\", "/").lower(): m for m in self._zip.infolist()}
        # zipfile stops at the declared size, so a member that lies about it is merely damaged.
        if sum(member.file_size for member in self._zip.infolist()) > limits.unpacked_mb << 20:
            raise past_limit(limits.unpacked_mb, "MB when unpacked", "unpacked_mb")

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._members

    def read(self, path: str) -> bytes:
        return self._zip.read(self._members[path.lower()])

    def tree(self, path: str) -> Element:
        if self._members[path.lower()].file_size * TREE_SHARE > self._limits.unpacked_mb << 20:
            raise past_limit(self._limits.unpacked_mb // TREE_SHARE, "MB of markup in one piece", "unpacked_mb")
        return etree.fromstring(self.read(path), etree.XMLParser(resolve_entities=False, remove_comments=True))

    def stream(self, path: str, *names: str) -> Iterator[Element]:
        """Each finished element with one of these local names. It is freed once the caller has seen it."""
        with self._zip.open(self._members[path.lower()]) as source:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(source, tag=tags, resolve_entities=False, remove_comments=True):
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def links(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each member that this one refers to, by id. The package itself has the path ""."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self:
            return {}
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in self.tree(listing)
            if link.get("TargetMode") != "External"
        }

    def linked(self, path: str, kind: str) -> list[str]:
        return list(
            dict.fromkeys(target for found, target in self.links(path).values() if found == kind and target in self)
        )


def local(element: Element) -> str:
    """The tag without its namespace, which differs between the strict and the common form of the formats."""
    return str(element.tag).rpartition("}")[2]


def attributes(element: Element | None) -> dict[str, str]:
    """The attributes by local name."""
    return {} if element is None else {str(k).rpartition("}")[2]: str(v) for k, v in element.items()}


def switched_on(element: Element | None) -> bool:
    """A switch such as <strike/> is on unless its value says otherwise."""
    return element is not None and attributes(element).get("val") not in ("0", "false", "off")
