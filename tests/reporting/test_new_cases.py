"""New cases that are unlike the old: as a segment is, or as a faulty export is."""

import numpy as np
import pytest

import optclass as oc
from studies import reports as studies

FEATURES = ["income", "age", "owner", "region"]


@pytest.fixture(scope="module", params=[0.6, 2], ids=["usual incomes", "heavy incomes"])
def both(request):
    rng = np.random.default_rng(0)
    past, new = (studies.incomes(3000, rng, request.param) for _ in range(2))
    return oc.report(past, label="sold", features=FEATURES, rng=0), new


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda income: income / 1000, "about 1,000 times too small"),
        (lambda income: (income / 1000).round(), "about 1,000 times too small"),
        (lambda income: income * 100, "about 100 times too large"),
        (lambda income: income * 0, "0 in every row"),
        (lambda income: income * (income.index < 90), "0 in 97% of the rows"),
        (lambda income: income * 0 + 36_000, "the same value in every row"),
        (lambda income: income * np.where(income.index % 4, 1, 1e5), "which it hardly ever had"),
        (lambda income: -income, "which it hardly ever had"),
        (np.log, "must have values like"),
        (lambda income: income.where(income.index < 1000), "gaps: 2,000 of 3,000 cases"),
    ],
)
def test_a_gross_change_is_refused_by_name(both, change, found):
    page, new = both
    with pytest.raises(ValueError, match=f"^income.*{found}"):
        page.select(new.assign(income=change(new["income"])))


@pytest.mark.parametrize(
    "segment",
    [
        "income > income.quantile(0.97)",
        "income < income.quantile(0.03)",
        "age == 40",
        "owner == 0 and region == 'west'",
        "index == 7",
    ],
)
def test_a_segment_of_the_same_clients_passes(both, segment):
    page, new = both
    part = new.query(segment)
    assert len(page.select(part, 0.5)) == round(len(part) / 2)


def test_inflation_and_other_spellings_pass(both):
    page, new = both
    written = new.assign(
        income=new["income"].map("${:,.2f}".format), owner=new["owner"].map({1: "Yes", 0: "No"})
    )
    assert page.select(written).index.equals(page.select(new).index)
    assert len(page.select(new.assign(income=1.2 * new["income"]))) == 300


def test_a_flag_that_was_words_may_become_numbers_and_codes_may_not_become_zeros():
    past = studies.incomes(2000, np.random.default_rng(0)).assign(branch=lambda t: t["age"] // 10)
    words = past.assign(owner=past["owner"].map({1: "Y", 0: "N"}))
    page = oc.report(words, label="sold", features=["owner"], categories=["owner", "branch"], rng=0)
    assert page.select(past).index.equals(page.select(words).index)
    with pytest.raises(ValueError, match=r"^branch.*mostly new ones, such as 0"):
        page.select(past.assign(branch=0))


def test_every_segment_of_the_banks_real_clients_passes():
    bank = oc.datasets.load_bank_marketing()
    features = ["age", "balance", "pdays", "previous", "campaign", "job"]
    page = oc.report(bank.sample(3000, random_state=0), label="target", features=features, rng=0)
    for name in "job", "poutcome", "month":
        for _, part in bank[::3].groupby(name):
            assert len(page.select(part, count=10)) == 10


def test_a_scores_unit_matters_to_a_cutoff_and_not_to_a_budget(table):
    table["amount"] = np.exp(5 + table["x"])
    for name in "sharp", "amount":
        page = oc.report(table, label="sold", scores=[name], value=100, cost=30, rng=0)
        new = table.assign(**{name: 100 * table[name]})
        assert page.select(new, 0.1).index.equals(page.select(table, 0.1).index)
        with pytest.raises(ValueError, match=f"^{name}.*100 times too large"):
            page.select(new)
        with pytest.raises(ValueError, match=f"^{name}.*the same value in every row"):
            page.select(table.assign(**{name: 0}), 0.1)


def test_a_probability_may_be_far_lower_in_a_safer_batch():
    rng = np.random.default_rng(0)
    page = oc.report(studies.risks(3000, rng), label="sold", scores=["psi"], value=10, cost=4)
    assert page.select(studies.risks(3000, rng, shift=-5)).empty


def test_a_price_that_the_model_uses_is_checked_too(table):
    table["order"] = np.random.default_rng(0).lognormal(4, 1, len(table))
    page = oc.report(table, label="sold", features=["x"], value="order", cost=5, rng=0)
    with pytest.raises(ValueError, match=r"^order.*100 times too large"):
        page.select(table.assign(order=100 * table["order"]))


@pytest.mark.parametrize("wish", [{}, {"budget": 0.1}, {"budget": 0.01}, {"count": 5}])
def test_new_cases_that_mostly_lack_a_score_are_refused(table, wish):
    page = oc.report(table, label="sold", scores=["sharp"], value=100, cost=30, rng=0)
    new = studies.clients(2000, np.random.default_rng(1))
    with pytest.raises(ValueError, match=r"^sharp.*1,900 of 2,000 cases have none, and 100 have"):
        page.select(new.assign(sharp=new["sharp"].where(new.index < 100)), **wish)


def test_a_cutoff_does_not_pass_over_many_unscored_cases_in_silence(table):
    page = oc.report(table, label="sold", scores=["sharp"], value=100, cost=30, rng=0)
    with pytest.raises(ValueError, match="many gaps: 500 of 1,500 cases have none"):
        page.select(table.assign(sharp=table["sharp"].where(table.index < 1000)))


def test_all_zero_may_be_a_segment_where_zero_is_common_but_it_is_no_score(table):
    table["debt"] = table["x"].clip(lower=0)
    none = table[table["debt"] == 0]
    assert len(oc.report(table, label="sold", features=["debt", "kind"], rng=0).select(none))
    with pytest.raises(ValueError, match=r"^debt.*the same value in every row"):
        oc.report(table, label="sold", scores=["debt"], rng=0).select(none)


def test_unscored_cases_never_fill_a_list(table):
    table["sharp"] = table["sharp"].where(table.index < 1000)
    page = oc.report(table, label="sold", scores=["sharp"], rng=0)
    assert page.select(table, count=1000)["sharp"].notna().all()
    with pytest.raises(ValueError, match="1,001 places, but only 1,000 of the 1,500 cases have a"):
        page.select(table, count=1001)


def test_one_case_and_all_cases_are_asked_for_in_different_ways(table):
    page = oc.report(table, label="sold", scores=["sharp"], rng=0)
    assert page.select(table, count=1).index.tolist() == [table["sharp"].idxmax()]
    assert [len(page.select(table, budget)) for budget in (1.0, 2, 0)] == [1500, 2, 0]
    assert [len(page.select(table, count=count)) for count in (0, 9999)] == [0, 1500]
    for wish, message in [
        ({"budget": 1}, "ambiguous.*count=1.*budget=1.0"),
        ({"budget": np.int64(1)}, "ambiguous"),
        ({"budget": 0.1, "count": 5}, "not both"),
        ({"count": 0.5}, "count must be a whole number"),
        ({"count": -1}, "count must be a whole number"),
    ]:
        with pytest.raises(ValueError, match=message):
            page.select(table, **wish)
