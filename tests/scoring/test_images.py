import pytest
import torch
from transformers import SiglipVisionConfig, SiglipVisionModel

from scoring.images.devices import choose_device
from scoring.images.heads import Heads
from scoring.images.result import Device, DeviceError
from scoring.images.scorer import ImageScorer, load_image_scorer
from scoring.images.vision_encoder import VisionEncoder
from scoring.manifest import IMAGE_WEIGHTS
from tests.support.images import load_drawing

IMAGES = [load_drawing(name) for name in ("bridge", "card", "flood", "ferry")]


def build_random_model():
    torch.manual_seed(0)
    return SiglipVisionModel(SiglipVisionConfig(num_hidden_layers=5)).eval()


def test_only_image_with_message_gets_techniques(base_models):
    results = load_image_scorer(Device.CPU, None).score_images(IMAGES)
    assert [bool(result.techniques) for result in results] == [False, True, False, False]
    assert "ROB YOU BLIND" in results[1].text
    assert {"Loaded Language", "Name calling/Labeling"} <= dict(results[1].techniques).keys()


def test_split_vision_encoder_matches_transformers_model():
    pixels = torch.stack([torch.tensor(list(image.resize((224, 224)).tobytes())) for image in IMAGES[:2]])
    with torch.inference_mode():
        expected = build_random_model()(pixels.view(2, 224, 224, 3).permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
    vision_encoder = VisionEncoder(build_random_model(), choose_device(Device.AUTO))
    assert (
        torch.cosine_similarity(
            vision_encoder.encode_remaining_layers(vision_encoder.encode_early_layers(IMAGES[:2])[0]), expected
        ).min()
        > 0.999
    )


def test_batch_size_is_halved_on_out_of_memory_error(base_models):
    class MemoryLimitedEncoder(VisionEncoder):
        def encode_early_layers(self, images):
            if len(images) > 1:
                raise torch.OutOfMemoryError("CUDA out of memory")
            return super().encode_early_layers(images)

    scorer = ImageScorer(MemoryLimitedEncoder.load(torch.device("cpu"), None))
    assert [bool(result.techniques) for result in scorer.score_images(IMAGES)] == [False, True, False, False]
    assert scorer.batch_size == 1


def test_unavailable_device_raises_device_error():
    with pytest.raises(DeviceError):
        choose_device(Device.CUDA if torch.backends.mps.is_available() else Device.MPS)


def test_saving_loaded_heads_reproduces_weights_file(tmp_path):
    Heads.load(IMAGE_WEIGHTS).save(tmp_path)
    assert (tmp_path / "heads.safetensors").read_bytes() == (IMAGE_WEIGHTS / "heads.safetensors").read_bytes()
