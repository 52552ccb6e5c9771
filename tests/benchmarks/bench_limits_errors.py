"""Coverage and width of a confidence set's band, ceiling and headroom."""

import optclass as oc
import scenarios
from measure import percent, report

SIZES = [(60, 2), (300, 5), (600, 10), (2000, 20)]


def mean(values, digits):
    return f"{values.mean():.{digits}f} ± {values.sem():.{digits}f}"


def band_row(n, d, prevalence):
    n_runs = 200 if n > 1000 else 400
    runs = oc.simulate(scenarios.enclosure_trial(n, d, prevalence), n_runs, rng=1, n_jobs=-1)
    both = runs.dropna()
    return {
        "Rows, parameters": f"{n:,}, {d}",
        "Prevalence": f"{prevalence:.0%}",
        "Runs": n_runs,
        "Coverage (%)": percent(runs["covers"]),
        "Scheffé's coverage (%)": percent(both["Scheffé covers"].astype(bool)),
        "Width against Scheffé's": mean(both["width"] / both["Scheffé width"], 3),
    }


def ceiling_row(case):
    runs = oc.simulate(scenarios.ceiling_trial(case), 300, rng=1, n_jobs=-1)
    return {
        "ψ": case,
        "Ceiling holds (%)": percent(runs["ceiling holds"]),
        "Headroom holds (%)": percent(runs["headroom holds"]),
        "Ceiling's width": mean(runs["ceiling width"], 3),
        "Headroom's width": mean(runs["headroom width"], 3),
    }


def grid_row(n, statistic):
    runs = oc.simulate(scenarios.grid_trial(n, statistic), 20, rng=1, n_jobs=-1)
    return {
        "Rows": n,
        "Statistic": statistic,
        "Accepted points inside the band (%)": mean(100 * runs["inside"], 2),
    }


if __name__ == "__main__":
    report("limits_ceiling", [ceiling_row(case) for case in scenarios.CEILING_CASES])
    report("limits_grid", [grid_row(60, "score"), grid_row(300, "score"), grid_row(60, "mle")])
    common, rare = [(*size, 0.3) for size in SIZES], [(*size, 0.03) for size in SIZES[1:]]
    report("limits_band", [band_row(*case) for case in common + rare])
