"""The decision thresholds that training sets on dev data."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from nlp.manifest import THRESHOLDS_FILE


@dataclass(frozen=True)
class Thresholds:
    """Each is a raw probability of the channel with that name."""

    slanted: float = 0.5
    loaded: float = 0.5
    speaker: float = 0.5
    """Applies to the speaker selector."""
    sentiment: float = 1 / 3
    """Applies to `positive` minus `negative`."""
    naming: dict[str, float] = field(default_factory=dict)
    """The confidence from which a technique is displayed by name. The others never are."""

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(**json.loads((directory / THRESHOLDS_FILE).read_text(encoding="utf-8")))

    def save(self, directory: Path) -> None:
        (directory / THRESHOLDS_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


def calibrate_probability(probability: float, threshold: float, target: float) -> float:
    """Shift the log-odds of `probability` by the amount that maps `threshold` to `target`."""
    weighted = probability * target * (1 - threshold)
    return weighted / (weighted + (1 - probability) * (1 - target) * threshold)
