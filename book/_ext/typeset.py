"""A Sphinx extension that mends two things in the PDF."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_exercise.nodes import exercise_enumerable_node


def mend(app: Sphinx, doctree: nodes.document, _: str) -> None:
    if app.builder.format != "latex":
        return
    # sphinx-exercise labels an exercise under another name than its references use, and unnumbered.
    for exercise in list(doctree.findall(exercise_enumerable_node)):
        page, label = exercise["docname"], exercise["label"]
        number = ".".join(map(str, app.env.toc_fignumbers[page]["exercise"][label]))
        tex = (
            rf"\phantomsection\expandafter\def\csname @currentlabel\endcsname{{{number}}}"
            rf"\label{{\detokenize{{{page}:{label}}}}}"
        )
        exercise.parent.insert(exercise.parent.index(exercise), nodes.raw("", tex, format="latex"))
    # LaTeX sets its own bibliography and index, which leaves those two pages with only a title.
    for section in list(doctree.findall(nodes.section)):
        title = section.children[0] if section.children else None
        if isinstance(title, nodes.title) and section.astext().strip() == title.astext():
            section.parent.remove(section)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", mend, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
