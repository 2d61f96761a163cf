"""Synthetic articles with a statement, filing or transcript that has no quotation marks. Real labels have few.

The inserted paragraphs come from opinion columns, so heated wording alone cannot tell whose they are.
"""

import random
import re
from collections.abc import Sequence

from training.text.examples import Example, Label

MAX_HOST_CHARS = 2500

# The braces mark the source and the brackets mark the cue.
_INTRODUCTIONS = (
    "{} [said]:", "{} [wrote]:", "{} [added]:", "{} [continued]:", "{} [told] the committee:", "{} [testified]:",
    "In a statement, {} [said]:", "{} [issued the following statement]:", "{} [responded] on Monday:",
    "Here is the full [statement] from {}:", "Read the [letter] from {} in full below.", "{} [put it] this way:",
    "The [statement] from {} is reproduced below.", "The following is a transcript of [remarks] by {}.",
    "In a court filing, lawyers for {} [argued]:", "The complaint filed by {} [reads], in part:",
    "{} [posted] this message online:", "Below is the text of the [speech] that {} gave.",
    "In an open letter, {} [set out] the case:", "This is what {} [had to say]:", "From the [ruling] by {}:",
    "{} [released a statement] after the meeting, which follows in full.", "The [statement] by {} in full",
    "{} [explained] the decision in an email to staff:", "[According to] the report by {}:",
)  # fmt: skip
_TURN_INTRODUCTIONS = ("", "A transcript follows.\n", "The exchange went as follows:\n", "Here is the interview.\n")


def build_statement_examples(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    rng = random.Random(seed)
    hosts = [example for example in examples if example.corpus == "polnear"]
    hosts += [example for example in examples if example.document_labels.get("news")][: len(hosts)]
    columns = [example for example in examples if example.document_labels.get("opinion")]
    donors = [paragraphs for column in columns if len(paragraphs := re.findall(r"\S.{60,700}(?=\n)", column.text)) > 2]
    names = [
        example.text[start:end]
        for example in examples
        for channel, start, end, value in example.labels
        if channel == "speaker" and value
    ]
    if not (hosts and donors and names):
        return []
    return [_insert_passage(rng.choice(hosts), rng.choice(donors), rng.choices(names, k=2), rng) for _ in range(count)]


def _insert_passage(host: Example, donor: list[str], names: list[str], rng: random.Random) -> Example:
    first = rng.randrange(len(donor) - 1)
    paragraphs = donor[first : first + rng.randint(2, 8)]
    passage = (
        _build_transcript(paragraphs, names, rng)
        if rng.random() < 0.25
        else _build_statement(paragraphs, names[0], rng)
    )
    breaks = [match.end() for match in re.finditer(r"\n+", host.text[:MAX_HOST_CHARS])] or [0]
    offset = rng.choice(breaks[:8])
    end = rng.choice([offset, breaks[-1]])
    size = len(passage.text)
    labels = [
        label._replace(start=label.start + size * (label.start >= offset), end=label.end + size * (label.end > offset))
        for label in host.labels
    ]
    labels += [label._replace(start=label.start + offset, end=label.end + offset) for label in passage.labels]
    return Example("statements", host.title, host.text[:offset] + passage.text + host.text[offset:end], labels)


def _build_statement(paragraphs: list[str], name: str, rng: random.Random) -> Example:
    marked = rng.choice(_INTRODUCTIONS).format(name) + "\n"
    introduction = marked.replace("[", "").replace("]", "")
    passage = _create_passage(introduction + "".join(f"{paragraph}\n" for paragraph in paragraphs))
    passage.add_labels("content", [(len(introduction), len(passage.text))])
    passage.add_labels("cue", [(marked.index("["), marked.index("]") - 1)])
    for channel in ("source", "speaker"):
        passage.add_labels(channel, [match.span() for match in re.finditer(re.escape(name), introduction)])
    return passage


def _build_transcript(paragraphs: list[str], names: list[str], rng: random.Random) -> Example:
    if rng.random() < 0.6:
        names = [name.split()[-1].upper() for name in names]
    text, labels, turn = rng.choice(_TURN_INTRODUCTIONS), [], 0
    for index, paragraph in enumerate(paragraphs):
        if index == 0 or rng.random() < 0.65:
            name = names[turn % 2]
            labels += [Label(channel, len(text), len(text) + len(name), 1) for channel in ("source", "speaker")]
            labels.append(Label("cue", len(text) + len(name), len(text) + len(name) + 1, 1))
            text += f"{name}: "
            turn += 1
        labels.append(Label("content", len(text), len(text) + len(paragraph), 1))
        text += f"{paragraph}\n"
    passage = _create_passage(text)
    passage.labels += labels
    return passage


def _create_passage(text: str) -> Example:
    passage = Example("statements", "", text)
    for channel in ("content", "source", "cue", "speaker", "slanted", "slant_span", "boilerplate"):
        passage.add_exhaustive_labels(channel, [])
    return passage
