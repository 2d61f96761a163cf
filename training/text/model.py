"""The multi-task network, shared by the teacher and the student.

A transformer reads windows of sentences. A GRU over sentence vectors then gives each piece the whole article's context.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoModel

from nlp.channels import DOCUMENT_CHANNELS, ENTITY_CHANNELS, SENTENCE_CHANNELS, TOKEN_CHANNELS
from nlp.hub import REVISIONS
from nlp.parsing import Flag
from nlp.pieces import SPELLING_PIECES

CHANNEL_COUNTS = [len(TOKEN_CHANNELS), len(SENTENCE_CHANNELS), len(DOCUMENT_CHANNELS)]
CONTEXT_SIZE, HIDDEN_SIZE, SPELLING_SIZE, ENTITY_HIDDEN_SIZE = 128, 256, 48, 160
CPU_BUCKET_COUNT = 4


class FlagEmbedding(nn.Module):
    """The sum of one vector for each bit that is set."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(len(Flag), size))
        bits = torch.arange(2 ** len(Flag))[:, None] >> torch.arange(len(Flag)) & 1
        self.bits: Tensor
        self.register_buffer("bits", bits.float(), persistent=False)

    def forward(self, flags: Tensor) -> Tensor:
        return self.bits[flags] @ self.weight


def compute_group_means(values: Tensor, groups: Tensor, group_count: int) -> Tensor:
    extended = torch.cat([values, torch.ones_like(values[:, :1])], 1)
    sums = extended.new_zeros(group_count, extended.shape[1]).scatter_add(
        0, groups[:, None].expand_as(extended), extended
    )
    return sums[:, :-1] / sums[:, -1:]


class ContextHead(nn.Module):
    """Gives each piece a logit for every channel. A sentence's or document's logit is the mean over its pieces."""

    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(state_size, CONTEXT_SIZE, batch_first=True, bidirectional=True)
        self.state_projection = nn.Linear(state_size, HIDDEN_SIZE)
        self.context_projection = nn.Linear(2 * CONTEXT_SIZE, HIDDEN_SIZE)
        self.local_output = nn.Linear(state_size, sum(CHANNEL_COUNTS))
        self.context_output = nn.Linear(HIDDEN_SIZE, sum(CHANNEL_COUNTS), bias=False)
        nn.init.zeros_(self.context_output.weight)
        nn.init.normal_(self.local_output.weight, std=0.005)
        nn.init.constant_(self.local_output.bias, -2)

    def compute_context(self, sentence_states: Tensor, sentence_counts: list[int]) -> Tensor:
        counts = torch.tensor(sentence_counts)
        is_sentence = torch.arange(max(sentence_counts)) < counts[:, None]
        positions = is_sentence.flatten().nonzero()[:, 0].to(sentence_states.device)
        padded = sentence_states.new_zeros(is_sentence.numel(), sentence_states.shape[1])
        padded = padded.index_copy(0, positions, sentence_states).unflatten(0, is_sentence.shape)
        packed, _ = self.gru(pack_padded_sequence(padded, counts, batch_first=True, enforce_sorted=False))
        return pad_packed_sequence(packed, batch_first=True)[0].flatten(0, 1).index_select(0, positions)

    def compute_hidden(self, states: Tensor, context: Tensor, piece_sentences: Tensor) -> Tensor:
        return gelu(self.state_projection(states) + self.context_projection(context).index_select(0, piece_sentences))

    def forward(self, states: Tensor, context: Tensor, piece_sentences: Tensor) -> list[Tensor]:
        hidden = self.compute_hidden(states, context, piece_sentences)
        return list((self.local_output(states) + self.context_output(hidden)).split(CHANNEL_COUNTS, 1))


class EntityHead(nn.Module):
    """Tags entities. It alone reads unmasked names, so no other output can depend on them."""

    def __init__(self, word_embeddings: Tensor) -> None:
        super().__init__()
        components = torch.pca_lowrank(word_embeddings, SPELLING_SIZE)[0]
        self.spelling = nn.Embedding.from_pretrained(components / components.std() / 2, freeze=False)
        self.flags = FlagEmbedding(ENTITY_HIDDEN_SIZE)
        self.projection = nn.Linear(word_embeddings.shape[1] + SPELLING_PIECES * SPELLING_SIZE, ENTITY_HIDDEN_SIZE)
        self.layers = nn.ModuleList(nn.Linear(3 * ENTITY_HIDDEN_SIZE, ENTITY_HIDDEN_SIZE) for _ in range(3))
        self.output = nn.Linear(ENTITY_HIDDEN_SIZE, len(ENTITY_CHANNELS))

    def forward(self, states: Tensor, spellings: Tensor, flags: Tensor) -> Tensor:
        hidden = gelu(self.projection(torch.cat([states, self.spelling(spellings).flatten(1)], 1)) + self.flags(flags))
        for layer in self.layers:
            # A convolution of width 3, written as a matrix product so that it is quantized with the others.
            padded = nn.functional.pad(hidden, (0, 0, 1, 1))
            hidden = hidden + gelu(layer(torch.cat([padded[:-2], hidden, padded[2:]], 1)))
        logits: Tensor = self.output(hidden)
        return logits


class MultiTaskModel(nn.Module):
    def __init__(self, base_model: str, dropout: float, has_entity_head: bool) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            base_model,
            revision=REVISIONS.get(base_model),
            add_pooling_layer=False,
            hidden_dropout_prob=dropout,
            attention_probs_dropout_prob=0.0,
            dtype=torch.float32,
        )
        size = self.encoder.config.hidden_size
        self.flags = FlagEmbedding(size)
        self.head = ContextHead(size)
        word_embeddings = self.encoder.get_input_embeddings().weight.detach()
        self.entity_head = EntityHead(word_embeddings) if has_entity_head else None

    def embed(self, ids: Tensor, flags: Tensor) -> Tensor:
        # Word embeddings are small, so the flags are scaled down to suit the learning rate of the heads.
        embeddings: Tensor = self.encoder.get_input_embeddings()(ids) + 0.2 * self.flags(flags)
        return embeddings

    def forward(self, inputs: Mapping[str, Tensor], sentence_counts: list[int]) -> list[Tensor]:
        """Return the logits of the batch's tokens, sentences and documents."""
        device = inputs["ids"].device
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            windows = self._encode_windows(self.embed(inputs["ids"], inputs["flags"]), inputs["attention_mask"])
        states = windows.flatten(0, 1).index_select(0, inputs["piece_positions"]).float()
        piece_sentences, sentence_count = inputs["piece_sentences"], sum(sentence_counts)
        context = self.head.compute_context(
            compute_group_means(states, piece_sentences, sentence_count), sentence_counts
        )
        piece_logits, sentence_logits, document_logits = self.head(states, context, piece_sentences)
        return [
            self.compute_token_logits(states, piece_logits, inputs),
            compute_group_means(sentence_logits, piece_sentences, sentence_count),
            compute_group_means(document_logits, inputs["piece_documents"], len(sentence_counts)),
        ]

    def _encode_windows(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        if embeddings.is_cuda:
            states: Tensor = self.encoder(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state
            return states
        # On a CPU, padding costs more than extra calls, so windows of similar length run together.
        lengths = mask.sum(1)
        states = torch.zeros_like(embeddings)
        for rows in lengths.argsort().chunk(CPU_BUCKET_COUNT):
            width = int(lengths[rows].max())
            output = self.encoder(inputs_embeds=embeddings[rows, :width], attention_mask=mask[rows, :width])
            states[rows, :width] = output.last_hidden_state
        return states

    def compute_token_logits(self, states: Tensor, piece_logits: Tensor, inputs: Mapping[str, Tensor]) -> Tensor:
        logits = piece_logits.index_select(0, inputs["token_pieces"])
        if self.entity_head is None:
            return logits
        token_states = states.index_select(0, inputs["token_pieces"])
        return torch.cat([logits, self.entity_head(token_states, inputs["spellings"], inputs["token_flags"])], 1)
