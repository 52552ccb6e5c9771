import pytest

from plain_markdown import Lookup, to_plain

LOOKUP = Lookup(
    kinds={"thm": "Theorem", "ex": "Exercise", "fig": "Figure"},
    numbers={"thm": "3.1", "ex": "3.2", "fig": "3.3", "eq": "3.4", "ch": "3"},
    citations={"key": ("Neyman and Pearson", "1933", "https://doi.org/x")},
    glued={"rate": "47.0%"},
)


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("(ch)=\n# Title", "# Title"),
        ("It is {glue:text}`rate`.", "It is 47.0%."),
        ("{prf:ref}`thm`, {numref}`fig`, {eq}`eq`", "Theorem 3.1, Figure 3.3, (3.4)"),
        ("{numref}`Chapter %s <ch>`", "Chapter 3"),
        ("{cite:t}`key`", "[Neyman and Pearson (1933)](https://doi.org/x)"),
        ("$$a =\nb$$ (eq)", r"$$a = b \tag{3.4}$$"),
        (r"$\mathrm{x}$ and `{name: 1}`", r"$\mathrm{x}$ and `{name: 1}`"),
        (
            ":::{prf:theorem} best\n:label: thm\nIf\n\n$$a\n> b$$\n:::",
            "> **Theorem 3.1** (best)\n>\n> If\n>\n> $$a > b$$",
        ),
        (":::{admonition} Proof\n:class: dropdown\nClear.\n:::", "> **Proof**\n>\n> Clear."),
        (":::{exercise-start} code: sum\n:label: ex\n:::", "### Exercise 3.2 (code: sum)"),
        (":::{exercise-end}\n:::\n\n:::{solution-start} ex\n:::", "**Solution to Exercise 3.2**"),
    ],
)
def test_converts(myst, plain):
    assert to_plain(myst, LOOKUP) == plain


@pytest.mark.parametrize(
    "myst", [":::{margin}\nx\n:::", "{kbd}`x`", "::::{note}\n:::{tip}\nx\n:::\n::::"]
)
def test_refuses_what_it_cannot_convert(myst):
    with pytest.raises(ValueError, match="no plain form"):
        to_plain(myst, LOOKUP)
