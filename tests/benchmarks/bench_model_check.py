"""Level, power and memory of the model check."""

import numpy as np

import optclass as oc
from measure import peak_megabytes, percent, report
from optclass.confidence import model_check
from studies import contours as studies


def row(case):
    def trial(rng):
        model_check._SAMPLES = 100  # set here, since a trial may run in another process
        return studies.model_check_trial(case)(rng)

    runs = oc.simulate(trial, 1000 if case.startswith("right") else 200, rng=1, n_jobs=-1)
    return {"The family is": case, "Rejections (%)": percent(runs["rejects"])}


def megabytes(n):
    X, y = studies.linear_truth(2, 0, np.random.default_rng(0), n)
    return peak_megabytes(lambda: oc.goodness_of_fit(X, y, oc.Logistic(), rng=0))


if __name__ == "__main__":
    note = (
        f"With all 999 resamples and two columns, the peak memory is {megabytes(40_000):.0f} MB "
        f"for 40,000 rows, and {megabytes(400_000):.0f} MB for 400,000."
    )
    report("model_check", [row(case) for case in studies.MODEL_CHECKS], note)
