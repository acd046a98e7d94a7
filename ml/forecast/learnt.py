"""The two linear models that were fitted across races, and their file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ml.forecast.race import Floats, Mask

# By name, a value for each row. NaN stands for unknown.
Features = Mapping[str, Floats | Mask]

PATH = Path(__file__).with_name("learnt.json")


def stacked(features: Features) -> Floats:
    """Features by rows, with 0 for unknown."""
    table = np.array(list(features.values()), dtype=float)
    table[~np.isfinite(table)] = 0
    return table


@dataclass(frozen=True)
class Linear:
    # For each input: the least and the most that it is taken to be, then a weight for each output.
    # So a race unlike any that was fitted is treated as the nearest that was.
    inputs: dict[str, list[float]]

    def sums(self, features: Features) -> Floats:
        """Outputs by rows: what these of the inputs add to each."""
        numbers, table = np.array([self.inputs[name] for name in features]), stacked(features)
        return numbers[:, 2:].T @ np.clip(table, numbers[:, :1], numbers[:, 1:2], out=table)


@dataclass(frozen=True)
class Learnt:
    arrival: Linear  # in the walk's standard deviations: the shift, and how far each end lies out
    drop: Linear  # log odds

    def as_json(self, credit: str) -> str:
        """With a line for each input, so that a change can be read."""

        def lines(model: Linear) -> str:
            return ",\n".join(f'  "{name}": {numbers}' for name, numbers in model.inputs.items())

        models = (f'"{name}": {{\n{lines(model)}\n}}' for name, model in vars(self).items())
        return "{\n" + ",\n".join([f'"credit": {json.dumps(credit)}', *models]) + "\n}\n"


@cache
def committed() -> Learnt:
    stored = json.loads(PATH.read_text(encoding="utf-8"))
    return Learnt(Linear(stored["arrival"]), Linear(stored["drop"]))
