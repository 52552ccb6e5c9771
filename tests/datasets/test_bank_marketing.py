import optclass as oc


def test_matches_the_source():
    bank = oc.datasets.load_bank_marketing()
    assert (len(bank), bank["target"].sum(), bank["age"].sum()) == (45_211, 5_289, 1_850_767)
    assert set(bank["target"]) == {0, 1}
    assert "duration" not in bank
    assert bank.notna().all(axis=None)
