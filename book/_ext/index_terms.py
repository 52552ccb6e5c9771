"""A Sphinx extension that puts each term that a chapter defines in bold into the index."""

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

# A few words that do not end a sentence, which leaves out bold sentences and lead-ins.
TERM = re.compile(r"[^\W\d][\w'’–-]*( [\w'’–-]+){0,2}")
MERE_EMPHASIS = {"our", "simulated", "settings"}


class IndexBoldTerms(SphinxTransform):
    default_priority = 500

    def apply(self, **kwargs: Any) -> None:
        if not self.env.docname.startswith("chapters/"):
            return
        for number, bold in enumerate(list(self.document.findall(nodes.strong))):
            term = " ".join(bold.astext().split())
            if TERM.fullmatch(term) and term not in MERE_EMPHASIS:
                anchor = f"term-{number}"
                entry = addnodes.index(entries=[("single", term, anchor, "", None)])
                bold.parent.insert(bold.parent.index(bold), [entry, nodes.target(ids=[anchor])])


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(IndexBoldTerms)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
