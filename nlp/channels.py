"""The names of the encoder's outputs, in column order. Each is an independent logit."""

from nlp.document import Genre
from nlp.techniques import TECHNIQUES

TOKEN_CHANNELS = (
    "content",  # someone else's words
    "source",  # the words that say whose they are
    "cue",  # "said", "according to"
    "speaker",  # part of the name of a person or body that the article quotes or reports
    "slant_span",
    "negative",
    "positive",
    "technique_span",
    *TECHNIQUES,  # conditional on technique_span
)
ENTITY_CHANNELS = ("entity_start", "person", "organisation", "place", "other_entity")
SENTENCE_CHANNELS = ("slanted", "loaded", "biased", "lexical_bias", "boilerplate")
SLANT_CAUSES = ("by_wording", "by_assertion", "by_sourcing", "by_headline")
DOCUMENT_CHANNELS = ("slant", *SLANT_CAUSES, "public_matter", *(genre.value for genre in Genre))

TOKEN_COLUMNS = {name: index for index, name in enumerate(TOKEN_CHANNELS + ENTITY_CHANNELS)}
SENTENCE_COLUMNS = {name: index for index, name in enumerate(SENTENCE_CHANNELS)}
DOCUMENT_COLUMNS = {name: index for index, name in enumerate(DOCUMENT_CHANNELS)}
TECHNIQUE_COLUMNS = slice(TOKEN_COLUMNS[TECHNIQUES[0]], len(TOKEN_CHANNELS))
ENTITY_COLUMNS = slice(len(TOKEN_CHANNELS), len(TOKEN_COLUMNS))
