"""The Bank Marketing table, which ships with the package."""

from __future__ import annotations

from importlib.resources import files

import pandas as pd


def load_bank_marketing() -> pd.DataFrame:
    """Real telephone campaigns of a Portuguese bank: 45,211 rows, 5,289 of them subscriptions.

    ``target`` is 1 where the client subscribed to a term deposit. The other columns describe

    - the client: ``age``, ``job``, ``marital``, ``education``, ``default`` (on a credit),
      ``balance`` (yearly mean, in euros), ``housing`` (has a mortgage), ``loan`` (a personal one);
    - this campaign: ``contact`` (the kind of line), ``day`` and ``month`` of the last call, and
      ``campaign`` (the number of calls);
    - earlier campaigns: ``pdays`` (days since the last call, -1 if none), ``previous`` (the number
      of calls) and ``poutcome`` (how it ended).

    The length of the call, ``duration`` in the source, is left out: nobody knows it before calling.
    Rows are in order of date and the subscription rate drifts, so split them at random.

    By S. Moro, P. Rita and P. Cortez; UCI Machine Learning Repository, doi 10.24432/C5K306;
    licensed CC BY 4.0.

    See Chapter 1.

    Examples
    --------
    >>> import optclass as oc
    >>> bank = oc.datasets.load_bank_marketing()
    >>> rates = bank.groupby("poutcome")["target"].mean()
    >>> print(rates.round(2).to_string())  # by how the last campaign ended
    poutcome
    failure    0.13
    other      0.17
    success    0.65
    unknown    0.09
    """
    with (files("optclass.datasets") / "data" / "bank_marketing.csv.gz").open("rb") as file:
        return pd.read_csv(file, compression="gzip")
