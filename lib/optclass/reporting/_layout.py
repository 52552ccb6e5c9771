"""The parts of a page, and the page as HTML and as plain text."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import jinja2


class LegendEntry(NamedTuple):
    """An entry of a legend. It stays out of the picture, so a browser sets the user's text."""

    name: str
    colour: str
    dashes: str  # as CSS calls them


@dataclass(frozen=True)
class Picture:
    svg: str  # in base 64
    caption: str
    legend: Sequence[LegendEntry] = ()


class BoldPoint(NamedTuple):
    """A point whose first words stand out."""

    lead: str
    rest: str

    def __str__(self) -> str:
        return f"{self.lead} {self.rest}"


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    points: Sequence[str | BoldPoint] = ()
    pictures: Sequence[Picture] = ()
    has_short_points: bool = False  # which may stand in two columns


def left_out(title: str, why: str) -> Section:
    return Section(title, f"Left out, because {why}.")


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("optclass.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def as_html(title: str, sections: Sequence[Section], *, whole: bool) -> str:
    """A whole document, or a part of one for a notebook."""
    template = _templates().get_template("document.html" if whole else "report.html")
    return template.render(title=title, sections=sections)


def as_text(title: str, sections: Sequence[Section]) -> str:
    blocks = [
        [section.title.upper(), section.text, *(f"- {point}" for point in section.points)]
        for section in sections
        if section.text or section.points
    ]
    text = "\n\n".join([title, *("\n".join(filter(None, block)) for block in blocks)])
    # A console may lack the minus sign, or the letters of a column's name, and must not fail.
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.replace("−", "-").encode(encoding, "backslashreplace").decode(encoding)
