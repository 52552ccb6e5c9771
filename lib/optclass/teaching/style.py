"""The look of a chapter's figures."""

from __future__ import annotations


def use_book_style() -> None:
    """Draw in the book's style and, in a notebook, at twice the resolution, for dense screens.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import optclass as oc
    >>> with plt.rc_context():
    ...     oc.teaching.use_book_style()
    ...     print(plt.rcParams["axes.spines.top"])
    False
    """
    # Only now, so that importing optclass chooses no backend and needs no Jupyter.
    import matplotlib.pyplot as plt
    from IPython.core.getipython import get_ipython
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    plt.style.use("optclass.book")
    if get_ipython():
        set_matplotlib_formats("retina")  # type: ignore[no-untyped-call]
