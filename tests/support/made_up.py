"""Made-up files with the layout of real ones, and the ways in which people save them."""

import csv

import numpy as np
import pandas as pd


def santander_file(n):
    """The layout of Kaggle's train.csv, with a distribution unlike make_santander_like's."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.exponential(900, size=(n, 200)).round(4)).add_prefix("var_")
    table.insert(0, "target", (rng.random(n) < 0.2 + 0.4 * (table["var_81"] > 900)).astype(int))
    table.insert(0, "ID_code", [f"train_{i}" for i in range(n)])
    return table


def _text(table, **options):
    return table.to_csv(index=False, **{"lineterminator": "\n", **options})


def _with_thousands(table):
    marks = str.maketrans(",.", ".,")
    return _text(table.map(lambda v: f"{v:,}".translate(marks) if type(v) is float else v), sep=";")


SAVED_AS = {
    "clean": _text,
    "semicolons and decimal commas": lambda t: _text(t, sep=";", decimal=","),
    "semicolons and decimal points": lambda t: _text(t, sep=";"),
    "quoted decimal commas": lambda t: _text(t, decimal=","),
    "thousands marks": _with_thousands,
    "tabs": lambda t: _text(t, sep="\t"),
    "all quoted": lambda t: _text(t, quoting=csv.QUOTE_ALL),
    "from Windows": lambda t: "\ufeff" + _text(t, lineterminator="\r\n"),
    "other header spellings": lambda t: _text(
        t.rename(columns=lambda c: c.upper().replace("_", " "))
    ),
    "title lines": lambda t: "Export, March\n\n" + _text(t),
    "empty rows": lambda t: _text(t).replace("\n", "\n,,,\n\n \n", 3) + "\n\n",
    "spaces after commas": lambda t: _text(t).replace(",", ", "),
    "a separator after each row": lambda t: _text(t).replace("\n", ",\n"),
    "separators after all rows but the header": lambda t: (
        _text(t).replace("\n", ",,\n").replace(",,\n", "\n", 1)
    ),
    "a separator after the header alone": lambda t: _text(t).replace("\n", ",\n", 1),
    "Excel's line for the separator": lambda t: "sep=;\n" + _text(t, sep=";", decimal=","),
    "columns reversed": lambda t: _text(t.iloc[:, ::-1]),
}


def churn_file(n):
    """The layout of Churn_Modelling.csv, with random values."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "RowNumber": range(1, n + 1),
            "CustomerId": range(100, 100 + n),
            "Surname": [f"Name{i}" for i in range(n)],
            "CreditScore": rng.integers(350, 850, n),
            "Geography": rng.choice(["France", "Spain"], n),
            "Gender": rng.choice(["Female", "Male"], n),
            "Age": rng.integers(18, 90, n),
            "Tenure": rng.integers(11, size=n),
            "Balance": rng.exponential(9e4, n).round(2),
            "NumOfProducts": rng.integers(1, 5, n),
            "HasCrCard": rng.integers(2, size=n),
            "IsActiveMember": rng.integers(2, size=n),
            "EstimatedSalary": rng.exponential(9e4, n).round(2),
            "Exited": rng.integers(2, size=n),
        }
    )
