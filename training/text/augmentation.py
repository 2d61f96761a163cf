"""Counterfactual edits that must not change a text's labels."""

import random
import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Neutral names of groups. Any may replace any other, so a model learns that the choice of group is no slant.
_GROUPS = """
academic activist administrator adult advocate agent artist atheist athlete automaker banker believer borrower
broker builder bureaucrat buyer campaigner candidate carer citizen civilian client commuter conservationist constituent
consumer contractor councillor creditor critic customer cyclist debtor defendant delegate demonstrator deputy developer
diplomat director doctor donor driver economist educator employee employer engineer entrepreneur environmentalist
evangelical executive exporter farmer federalist feminist firefighter foreigner globalist graduate homeowner hunter
immigrant importer industrialist inmate insurer investor journalist judge laborer landlord landowner lawmaker lawyer
legislator lender lobbyist local loyalist manager manufacturer marcher merchant migrant miner minister monarchist
motorist native neighbor newcomer nurse officer official opponent organizer owner parent passenger patient pedestrian
pensioner plaintiff politician priest prisoner producer professor prosecutor protester protestor rancher rebel
reformer refugee regulator renter reporter researcher resident retailer retiree scientist secularist seller senator
separatist settler shareholder shopkeeper soldier striker student supplier supporter taxpayer teacher teenager tenant
tourist trader trucker unionist vegan vendor veteran villager volunteer voter worker worshipper
"""
# These are mostly adjectives or verbs in the singular.
_PLURAL_ONLY = {"academic", "advocate", "deputy", "executive", "local", "minister", "native", "official", "patient"}
_SINGULARS = [noun for noun in _GROUPS.split() if noun not in _PLURAL_ONLY]
_PLURALS = [f"{noun}s" for noun in _GROUPS.split() if noun != "deputy"] + [
    "police", "unions", "companies", "corporations", "businesses", "banks", "men", "women", "troops", "authorities",
    "churches", "universities", "bosses", "fishermen", "families", "charities", "police officers", "security forces",
]  # fmt: skip
_REPLACEMENTS = {noun: nouns for nouns in (_SINGULARS, _PLURALS) for noun in nouns}
_OPENERS = (
    "That said,", "That said,", "That said,", "That being said,", "Having said that,", "Needless to say,",
    "Truth be told,", "All told,", "It must be said,", "Suffice it to say,", "As noted,", "Simply stated,",
    "Meanwhile,", "However,", "Still,", "Even so,", "In addition,", "Also,", "In any case,", "That is to say,",
    "With that said,",
)  # fmt: skip

_WORD = re.compile(r"[A-Za-z]{3,}")
_SENTENCE_START = re.compile(r"(?:(?<=\n)|(?<=[a-z]{3}[.!?] ))[A-Z][a-z]*")
_QUOTED_PARAGRAPH = re.compile(r"""["“][^"“”]{40,}["”]?""")
_OPEN_QUOTATION = re.compile(r""": (["“])[^"“”]+$""")


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


def sample_edits(text: str, common_words: Container[str], rng: random.Random) -> list[Edit]:
    """`text` is a title, a newline and a body. The edits are sorted, disjoint, and keep that newline."""
    edits: list[Edit] = []
    if rng.random() < 0.6:
        edits += _swap_groups(text, rng)
    if rng.random() < 0.25:
        edits += _insert_openers(text, common_words, rng)
    if rng.random() < 0.3:
        edits += _strip_quotation_marks(text, rng)
    title = text[: text.index("\n")]
    if rng.random() < 0.1:
        edits.append(Edit(0, len(title), ""))
    elif rng.random() < 0.2:
        edits += [Edit(*word.span(), word[0].capitalize()) for word in _WORD.finditer(title) if word[0].islower()]
    disjoint: list[Edit] = []
    for edit in sorted(edits):
        if not disjoint or edit.start >= disjoint[-1].end:
            disjoint.append(edit)
    return disjoint


def apply_edits(text: str, edits: Sequence[Edit]) -> tuple[str, NDArray[np.int64]]:
    """Return the edited text, and for each of its characters the offset in `text`, or -1 if it was inserted."""
    parts, origins, position = [], [], 0
    for start, end, replacement in [*edits, Edit(len(text), len(text), "")]:
        parts += [text[position:start], replacement]
        origins += [np.arange(position, start), np.full(len(replacement), start if end > start else -1)]
        position = end
    return "".join(parts), np.concatenate(origins)


def _swap_groups(text: str, rng: random.Random) -> Iterator[Edit]:
    chosen: dict[str, str] = {}
    for word in _WORD.finditer(text):
        if nouns := _REPLACEMENTS.get(noun := word[0].lower()):
            replacement = chosen.setdefault(noun, rng.choice(nouns))
            if word[0].islower():
                yield Edit(*word.span(), replacement)
            elif nouns is _PLURALS and not text[word.end() + 1 : word.end() + 2].isupper():
                yield Edit(*word.span(), replacement.capitalize())


def _insert_openers(text: str, common_words: Container[str], rng: random.Random) -> Iterator[Edit]:
    rate, keeps_case = rng.choice([0.15, 0.4, 1]), rng.random() < 0.3
    openers = rng.choice([_OPENERS, [rng.choice(_OPENERS)]])
    for word in _SENTENCE_START.finditer(text):
        if rng.random() < rate and not text[word.end() : word.end() + 1].isupper():
            yield Edit(word.start(), word.start(), f"{rng.choice(openers)} ")
            if not keeps_case and word[0] != "I" and word[0].lower() in common_words:
                yield Edit(*word.span(), word[0].lower())


def _strip_quotation_marks(text: str, rng: random.Random) -> Iterator[Edit]:
    """Unmark the paragraphs that are wholly quoted, as sites do that lose a block quotation's indentation."""
    for previous, line in pairwise(re.compile(r"\S(?:.*\S)?").finditer(text, text.index("\n"))):
        if not _QUOTED_PARAGRAPH.fullmatch(line[0]):
            continue
        yield Edit(line.start(), line.start() + 1, "")
        if line[0][-1] in '"”':
            yield Edit(line.end() - 1, line.end(), "")
        if opening := _OPEN_QUOTATION.search(previous[0]):
            yield Edit(previous.start() + opening.start(1), previous.start() + opening.end(1), rng.choice(["", "\n"]))
        elif previous[0].endswith(".") and previous[0][0] not in '"“' and rng.random() < 0.7:
            yield Edit(previous.end() - 1, previous.end(), ":")
