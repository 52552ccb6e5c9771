"""The parser gives each cell the meaning that its writer gave it, in a column of any dtype."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from optclass.tables import cells

NAN = np.nan
TEXT_DTYPES = [object, str, "string", "string[python]", "category", pd.ArrowDtype(pa.string())]
quick = settings(max_examples=40, derandomize=True, deadline=None)


def column(values, dtype=None):
    return pd.Series(values, index=range(len(values), 0, -1), dtype=dtype, name="x")


def days(*dates):
    return [(day - date(1970, 1, 1)).days for day in dates]


def test_one_spelling_for_one_value():
    same = [["Yes", "yes ", "YES"], [7, 7.0, "007", "7,0", Decimal("7.000")], [10**16, 1e16]]
    assert [len(set(map(cells.spelling, values))) for values in same] == [1, 1, 1]
    assert len(set(map(cells.spelling, ["5", "5,000", "5.000", "50", "-5"]))) == 5


@pytest.mark.parametrize("dtype", TEXT_DTYPES)
def test_categories_and_texts(dtype):
    values = column([" Cook", "n/a", "5", "cook ", "5,000", "", "05"], dtype)
    found = cells.categories(values)
    assert list(found.categories) == ["cook", "5", "5,000"]
    assert found.codes.tolist() == [0, -1, 1, 0, 2, -1, 1]
    texts = cells.texts(values)
    assert texts.tolist() == ["Cook", pd.NA, "5", "cook", "5,000", pd.NA, "05"]
    assert texts.index.equals(values.index)


@pytest.mark.parametrize("values", [[True, False], [1.0, 0.0], ["YES", "no"], ["Y", " n"]])
def test_the_words_for_true_and_false(values):
    assert [cells.truth(word) for word in cells.categories(column(values))] == [True, False]
    assert cells.numbers(column(values)).tolist() == [1, 0]
    assert cells.truth("maybe") is None


@pytest.mark.parametrize("dtype", TEXT_DTYPES)
@pytest.mark.parametrize(
    ("others", "is_gap"),
    [
        (["DE", "ZA"], False),
        (["EMEA", "APAC", "LATAM"], False),
        (["NO", "SE", "DK", "other", ""], False),
        (["1", "2.5"], True),
        (["2026-12-31"], True),
        (["AB12", "AB13"], True),
        (["cook", "smith"], True),
        (["YES", "NO"], True),
        (["TRUE", "FALSE"], True),
        (["M", "F"], True),
        (["MALE", "FEMALE"], True),
        ([], True),
    ],
)
def test_na_is_a_value_only_among_codes(others, is_gap, dtype):
    values = column(["NA", "N/A", *others], dtype)
    assert cells.is_gap(values)[:2].tolist() == [is_gap, True]
    assert cells.texts(values).isna().tolist() == cells.is_gap(values).tolist()
    assert (cells.categories(values).codes < 0).tolist() == cells.is_gap(values).tolist()


@pytest.mark.parametrize(
    ("values", "dtype", "expected"),
    [
        (["$84,835.00", "-$5", "$-5", "($3.50)", "7"], None, [84835, -5, -5, -3.5, 7]),
        (["(15,300.75)", "(5)", "(a)"], None, [-15300.75, -5, NAN]),
        (["$84,835", "$980"], None, [84835, 980]),
        (["1.200,50 €", "€ 3", "−2,5€"], "category", [1200.5, 3, -2.5]),
        (["18,5 %", "0", "unknown", "NA"], "string", [0.185, 0, NAN, NAN]),
        ([1.125, "1.250", "0,5", Decimal("2.500"), None], object, [1.125, 1250, 0.5, 2.5, NAN]),
        (["1,2", "0.5", "0.25", "0x10"], None, [NAN, 0.5, 0.25, NAN]),
        ([1, None], "Int64", [1, NAN]),
        ([True, None], "boolean", [1, NAN]),
        ([1.125, None], "category", [1.125, NAN]),
        ([Decimal("1.250"), None], pd.ArrowDtype(pa.decimal128(9, 3)), [1.25, NAN]),
        ([timedelta(minutes=1), None], "timedelta64[s]", [60, NAN]),
        ([date(2026, 12, 31)], object, [NAN]),
        ([datetime(2026, 12, 31)], None, [NAN]),
        ([None, None], object, [NAN, NAN]),
        ([], object, []),
    ],
)
def test_numbers(values, dtype, expected):
    np.testing.assert_array_equal(cells.numbers(column(values, dtype)), expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["980", "1,250"], "x has '1,250', which could have a decimal mark.*read_table"),
        (["$5.50", "€5.50"], "x must keep to one unit; found '€5.50'"),
        (["18%", "20"], "x must keep to one unit; found '20'"),
    ],
)
def test_numbers_with_two_readings_are_refused(values, message):
    with pytest.raises(cells.Ambiguous, match=message):
        cells.numbers(column(values))


def test_strict_numbers_allow_only_gaps():
    np.testing.assert_array_equal(cells.strict_numbers(column(["0,5", "n/a"])), [0.5, NAN])
    with pytest.raises(ValueError, match="x must hold numbers; found 'old', and 2 such"):
        cells.strict_numbers(column(["1", None, "old", "4O"]))


@pytest.mark.parametrize(
    "read", [cells.is_gap, cells.texts, cells.categories, cells.numbers, cells.dates]
)
def test_a_column_of_lists_is_named(read):
    with pytest.raises(ValueError, match=r"x must hold single values.*\[1\]"):
        read(column([[1], [2]]))


@quick
@given(
    st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=6),
    st.sampled_from([".,", ",.", ", ", ",\u202f", ".'", ".", ","]),
    st.sampled_from(["{}{}", "{}${}", "£{}{}", "{}{} €", " {}{} ", "{}{}%"]),
)
def test_written_numbers_are_read_back(cents, marks, form):
    change = str.maketrans({".": marks[0], ",": marks[1:]})
    digits = [f"{Decimal(abs(n)) / 100:,.2f}".translate(change) for n in cents]
    written = [form.format("-" if n < 0 else "", d) for n, d in zip(cents, digits, strict=True)]
    expected = [n / (10_000 if "%" in form else 100) for n in cents]
    assert cells.strict_numbers(column(written)).tolist() == expected


SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d 23:59", "%Y-%m-%dT00:30:00+05:30", "%b %d, %Y", "%d%b%Y"]
SPELLINGS += ["%A, %d %B %Y", "%d-%b-%y", "%d%b%Y:09:30:00"]
DAY_FIRST = ["%d.%m.%Y", "%d/%m/%y", "%d-%m-%Y 9:30 PM"]


@quick
@given(
    st.lists(
        st.tuples(st.dates(date(1969, 1, 1), date(2068, 1, 1)), st.integers(0, 10)), min_size=1
    ),
    st.booleans(),
)
def test_dates_in_any_mix_of_spellings_are_read_back(drawn, day_first):
    open_ones = [f if day_first else f"%m{f[2]}%d{f[5:]}" for f in DAY_FIRST]
    # An early day in an open spelling shows that no spreadsheet has sorted them.
    drawn = [(date(2020, 3, 4), 8), *drawn]
    written = [day.strftime([*SPELLINGS, *open_ones][i]) for day, i in drawn]
    found = cells.dates(column(written), day_first)
    assert found.days.tolist() == days(*(day for day, _ in drawn))
    assert found.day_first in (day_first, None)


def test_long_and_short_dates_in_one_column():
    found = cells.dates(column(["04.09.2012", "8.3.14", "21.08.2013", "Mar 2026", "soon", "NA"]))
    expected = days(date(2012, 9, 4), date(2014, 3, 8), date(2013, 8, 21), date(2026, 3, 1))
    np.testing.assert_array_equal(found.days, [*expected, NAN, NAN])
    assert found.day_first is True


@pytest.mark.parametrize(
    ("value", "dtype", "day"),
    [
        ("9999-12-31", None, date.max),
        (date.max, object, date.max),
        (date(2026, 12, 31), pd.ArrowDtype(pa.date32()), date(2026, 12, 31)),
        (datetime(1969, 12, 31, 23), None, date(1969, 12, 31)),
        (pd.Timestamp("2026-12-31 00:30", tz="Asia/Kolkata"), None, date(2026, 12, 31)),
        (pd.Timestamp("2026-12-31 23:30-08:00"), object, date(2026, 12, 31)),
        (pd.Period("2026-03"), None, date(2026, 3, 1)),
    ],
)
def test_stored_dates_keep_their_own_day(value, dtype, day):
    found = cells.dates(column([value, None], dtype))
    np.testing.assert_array_equal(found.days, [*days(day), NAN])
    assert found.day_first is None


@pytest.mark.parametrize("values", [[20261231], ["2012.5", "1,250"], ["may", "jun"], [None], []])
def test_what_is_no_date(values):
    assert cells.dates(column(values)) is None


def test_a_rare_date_among_gaps_is_found():
    assert (
        cells.dates(column([""] * 50_000 + ["2026-12-31"])).days[-1] == days(date(2026, 12, 31))[0]
    )


def test_an_earlier_table_settles_only_what_is_open():
    with pytest.raises(cells.Ambiguous, match=r"x has .*first or second, such as 04/09/2012"):
        cells.dates(column(["04/09/2012"]))
    assert cells.dates(column(["04/09/2012"]), False) == (days(date(2012, 4, 9)), None)
    found = cells.dates(column(["04/09/2012", "21/08/2013"]), False)
    assert (found.days[0], found.day_first) == (*days(date(2012, 9, 4)), True)
    with pytest.raises(cells.Ambiguous, match="other dates have it both ways"):
        cells.dates(column(["04/09/2012", "21/08/2013", "08/21/2013"]), True)
