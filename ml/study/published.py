"""The figures that Freire-Obregón et al. published, which are from their own footage."""

from ml.language import gettext_noop

CAVEAT = gettext_noop(
    "Published figures are from other footage (Transgrancanaria 2020, plain folds)."
)

_REGRESSORS = ("lr", "rf", "gb", "svm", "mlp")
_THOUSANDTHS = {
    "400-rgb-bb": (59, 61, 58, 51, 43),
    "400-flow-bb": (69, 78, 76, 55, 52),
    "400-sum-bb": (60, 67, 59, 52, 40),
    "800-concat-bb": (57, 61, 58, 46, 34),
    "400-rgb-sb": (36, 34, 30, 25, 28),
    "400-flow-sb": (65, 69, 68, 55, 50),
    "400-sum-sb": (41, 40, 39, 32, 27),
    "800-concat-sb": (36, 36, 31, 30, 19),
    "1024-rgb-bb": (72, 59, 59, 56, 36),
    "1024-flow-bb": (77, 69, 67, 61, 42),
    "1024-sum-bb": (67, 57, 55, 55, 38),
    "2048-concat-bb": (69, 60, 57, 54, 33),
    "1024-rgb-sb": (39, 34, 31, 28, 17),
    "1024-flow-sb": (73, 67, 62, 58, 33),
    "1024-sum-sb": (41, 37, 33, 32, 18),
    "2048-concat-sb": (40, 37, 32, 31, 15),
}

# Normalised MAE, by config and regressor.
TABLE_ONE = {
    (config, regressor): value / 1000
    for config, row in _THOUSANDTHS.items()
    for regressor, value in zip(_REGRESSORS, row, strict=True)
}
# The paper's depth of 30 does not exist, and is taken for 34.
TABLE_TWO = {
    "i3d": TABLE_ONE["2048-concat-sb", "mlp"],
    "c3d": 0.038,
    "resnet3d-34": 0.036,
    "resnet3d-50": 0.033,
    "resnet3d-101": 0.032,
    "resnet3d-200": 0.031,
}
# By how much MAE grows from the first quartile to the last.
GROWTH = {"2048-concat-sb": 0.38, "800-concat-sb": 0.62}
