"""The base models and schedules of training."""

import os
from dataclasses import dataclass, field

from nlp.techniques import TECHNIQUES
from training.text.fitting import DEVICE, Schedule

TEACHER_SCHEDULE = Schedule(
    epoch_count=3,
    batch_pieces=6000,
    learning_rate=2.5e-5,
    sampling_rates={
        "rated": 1, "rated_extra": 1, "polnear": 1.5, "ptc": 1.5, "tone": 1.3, "babe": 1, "anno_lexical": 0.15,
        "statements": 0.15, "pool": 0,
    },
    loss_weights={
        "content": 1.5, "source": 1.5, "cue": 0.7, "speaker": 2, "slant_span": 3, "negative": 0.7, "positive": 0.7,
        "technique_span": 1, "slanted": 2, "loaded": 0.7, "biased": 0.5, "lexical_bias": 0.3, "boilerplate": 0.5,
        "slant": 3, "public_matter": 0.3, "opinion": 0.2, **dict.fromkeys(TECHNIQUES, 0.25),
    },
)  # fmt: skip
STUDENT_SCHEDULE = Schedule(
    epoch_count=20,
    batch_pieces=20_000,
    learning_rate=4e-4,
    sampling_rates={
        "rated": 1.5, "rated_extra": 1.5, "polnear": 2, "ptc": 2, "tone": 2, "babe": 1.5, "anno_lexical": 0.7,
        "statements": 0.6, "pool": 1,
    },
    loss_weights={
        "content": 2, "source": 3, "cue": 1.5, "speaker": 3, "slant_span": 4, "negative": 0.8, "positive": 0.8,
        "technique_span": 2, "slanted": 3, "loaded": 1.5, "biased": 0.7, "lexical_bias": 0.3, "boilerplate": 0.7,
        "slant": 4, "public_matter": 0.3, "opinion": 0.2, "entity_start": 1, "person": 1, "organisation": 1,
        "place": 1, "other_entity": 1, **dict.fromkeys(TECHNIQUES, 0.2),
    },
)  # fmt: skip
SUPERVISED_SCHEDULE = Schedule(
    epoch_count=1,
    batch_pieces=1700,
    learning_rate=2e-4,
    sampling_rates={
        "rated": 0.7, "rated_extra": 0.9, "polnear": 1, "ptc": 1.3, "tone": 1.3, "babe": 1, "anno_lexical": 0,
        "statements": 0.23, "pool": 0,
    },
    loss_weights=TEACHER_SCHEDULE.loss_weights,
)  # fmt: skip


@dataclass(frozen=True)
class TrainingConfig:
    teacher_model: str = "FacebookAI/roberta-large"
    entity_model: str = "dslim/bert-base-NER"
    student_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    teacher_schedule: Schedule = TEACHER_SCHEDULE
    student_schedule: Schedule = STUDENT_SCHEDULE
    supervised_schedule: Schedule = SUPERVISED_SCHEDULE
    uses_teacher: bool = DEVICE.type == "cuda"
    """Distillation would take weeks on a CPU, so there the student is fitted on the labelled corpora alone."""
    statement_count: int = 1500
    worker_count: int = field(default_factory=lambda: max(0, (os.cpu_count() or 1) - 2))
    seed: int = 0
