"""Which binary classifier is best, and how sure we can be."""

from optclass import datasets, plots, teaching
from optclass.confidence.families import (
    Family,
    LaplaceMixture,
    Logistic,
    LogNormalMixture,
    NormalMixture,
)
from optclass.confidence.model_check import GoodnessOfFit, goodness_of_fit
from optclass.confidence.rank_map import RankMap
from optclass.confidence.region import ConfidenceSet, confidence_set
from optclass.core.band import Band
from optclass.core.interval import Interval
from optclass.core.simulation import simulate
from optclass.decisions.profit import Profit, profit
from optclass.diagnosis.calibration import Calibration, calibration
from optclass.diagnosis.room import ceiling, headroom
from optclass.ranking.comparison import Comparison, compare
from optclass.ranking.curve import ImprovementCurve, improvement_curve, population_curve
from optclass.ranking.mesh import MeshClassifier
from optclass.ranking.selection import select_top
from optclass.ranking.split import SplitTest, split_test
from optclass.reporting.page import Report, report

__all__ = [
    "Band",
    "Calibration",
    "Comparison",
    "ConfidenceSet",
    "Family",
    "GoodnessOfFit",
    "ImprovementCurve",
    "Interval",
    "LaplaceMixture",
    "LogNormalMixture",
    "Logistic",
    "MeshClassifier",
    "NormalMixture",
    "Profit",
    "RankMap",
    "Report",
    "SplitTest",
    "calibration",
    "ceiling",
    "compare",
    "confidence_set",
    "datasets",
    "goodness_of_fit",
    "headroom",
    "improvement_curve",
    "plots",
    "population_curve",
    "profit",
    "report",
    "select_top",
    "simulate",
    "split_test",
    "teaching",
]
