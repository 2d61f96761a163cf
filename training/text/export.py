"""Exports the student as two int8 ONNX graphs: one for a window, and one for the heads over a whole article."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from nlp.encoder import ENCODER_FILE, HEADS_FILE
from nlp.pieces import SPELLING_PIECES
from training.text.model import MultiTaskModel, compute_group_means


class WindowGraph(nn.Module):
    """BERT's forward pass for one unpadded window. Without masks or a batch axis, the graph has far fewer nodes."""

    def __init__(self, model: MultiTaskModel) -> None:
        super().__init__()
        self.model = model
        self.head_count = model.encoder.config.num_attention_heads
        self.head_size = model.encoder.config.hidden_size // self.head_count
        # One product for query, key and value quantizes their shared input once.
        self.projections = nn.ModuleList(
            self._fuse_projections(layer.attention.self) for layer in model.encoder.encoder.layer
        )

    def forward(self, ids: Tensor, flags: Tensor) -> Tensor:
        embeddings = self.model.encoder.embeddings
        positions = embeddings.position_embeddings.weight[: ids.shape[0]] + embeddings.token_type_embeddings.weight[0]
        states: Tensor = embeddings.LayerNorm(self.model.embed(ids, flags) + positions)
        for layer, projection in zip(self.model.encoder.encoder.layer, self.projections, strict=True):
            heads = projection(states).reshape(-1, 3 * self.head_count, self.head_size).transpose(0, 1)
            query, key, value = heads.split(self.head_count)
            context = ((query @ key.transpose(1, 2)).softmax(-1) @ value).transpose(0, 1)
            states = layer.attention.output(context.reshape(-1, self.head_count * self.head_size), states)
            states = layer.output(layer.intermediate(states), states)
        return states

    def _fuse_projections(self, attention: Any) -> nn.Linear:
        fused = nn.Linear(attention.query.in_features, 3 * attention.query.out_features)
        for name in ("weight", "bias"):
            query, key, value = (getattr(part, name) for part in (attention.query, attention.key, attention.value))
            setattr(fused, name, nn.Parameter(torch.cat([query / self.head_size**0.5, key, value])))
        return fused


class HeadsGraph(nn.Module):
    def __init__(self, model: MultiTaskModel) -> None:
        super().__init__()
        self.model = model

    def forward(
        self,
        states: Tensor,
        piece_sentences: Tensor,
        sentence_states: Tensor,
        token_pieces: Tensor,
        spellings: Tensor,
        token_flags: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        sentence_count = sentence_states.shape[0]
        context = self.model.head.gru(sentence_states[None])[0][0]
        piece_logits, sentence_logits, document_logits = self.model.head(states, context, piece_sentences)
        inputs = {"token_pieces": token_pieces, "spellings": spellings, "token_flags": token_flags}
        return (
            self.model.compute_token_logits(states, piece_logits, inputs).sigmoid(),
            compute_group_means(sentence_logits, piece_sentences, sentence_count).sigmoid(),
            document_logits.mean(0).sigmoid(),
        )


def export_student(model: MultiTaskModel, directory: Path) -> None:
    indexes = torch.tensor([0, 0, 1, 1, 2])
    _export_graph(WindowGraph(model), {"ids": indexes, "flags": indexes.clone()}, ["states"], directory / ENCODER_FILE)
    inputs = {
        "states": torch.zeros(len(indexes), model.encoder.config.hidden_size),
        "piece_sentences": indexes,
        "sentence_states": torch.zeros(3, model.encoder.config.hidden_size),
        "token_pieces": torch.arange(4),
        "spellings": torch.zeros(4, SPELLING_PIECES, dtype=torch.int64),
        "token_flags": torch.arange(4),
    }
    _export_graph(HeadsGraph(model), inputs, ["tokens", "sentences", "document"], directory / HEADS_FILE)


def _export_graph(graph: nn.Module, inputs: dict[str, Tensor], output_names: list[str], path: Path) -> None:
    with TemporaryDirectory() as temporary, warnings.catch_warnings(action="ignore"):
        float_path = Path(temporary) / path.name
        torch.onnx.export(
            graph.eval(),
            tuple(inputs.values()),
            float_path,
            input_names=list(inputs),
            output_names=output_names,
            dynamic_axes={name: {0: f"{name}_count"} for name in [*inputs, *output_names]},
            opset_version=18,
            dynamo=False,
        )
        # 7-bit weights: without VNNI, 8-bit products saturate, and outputs would differ between processors.
        quantize_dynamic(float_path, path, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
