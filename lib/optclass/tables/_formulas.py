"""Finds the formulas that a program wrote into a workbook, and no spreadsheet has calculated."""

import io
import re
from collections.abc import Iterator
from functools import reduce
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile


def uncalculated(path: Path, title: str) -> Iterator[tuple[int, int, str]]:
    """Each one's row, its column from 0, and its address. calamine shows only their results."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = next(s for s in book.iterfind(".//{*}sheet") if s.get("name") == title)
        key = next(value for name, value in sheet.items() if name.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        xml = archive.read(str(PurePosixPath("/xl", target))[1:])
    if not re.search(rb"[<:]f[ />]", xml):
        return
    results = {}
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element.iterfind("{*}c[@r][{*}f]"):
                if cell.get("t") != "str":  # text may well be empty
                    results[cell.attrib["r"]] = cell.findtext("{*}v")
            element.clear()
    # Some writers leave no result. Others put 0 all down the column, and ask for a calculation.
    asks = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    real = {at.rstrip("0123456789") for at, result in results.items() if result and result != "0"}
    for address, result in results.items():
        letters = address.rstrip("0123456789")
        if not result or (asks and letters not in real):
            column = reduce(lambda n, letter: 26 * n + ord(letter) - ord("@"), letters, 0)
            yield int(address.removeprefix(letters)), column - 1, address
