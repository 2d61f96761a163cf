"""The image scorer against a baseline transformers loop, on distinct images: one meme to fifty photos."""

import random
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from rapidocr import RapidOCR
from transformers import AutoImageProcessor, SiglipVisionModel

from benchmarks.measurement import SLANTWISE_COMMAND, measure_command, print_result, time_call
from ingest.images import decode_image
from scoring.images.devices import choose_device
from scoring.images.result import BASE_MODEL, Device
from scoring.images.scorer import load_image_scorer

BASELINE_BATCH_SIZE = 8
BASELINE_SAMPLE_SIZE = 102


def benchmark_images(corpus_directory: Path) -> None:
    rng, device = random.Random(0), choose_device(Device.AUTO)
    photos = sorted((corpus_directory / "photos/images").iterdir())
    paths = photos + rng.sample(sorted((corpus_directory / "memes/images").iterdir()), len(photos) // 50)
    rng.shuffle(paths)
    measurement = measure_command(SLANTWISE_COMMAND, "score-image", *paths)
    baseline_seconds = (
        _time_baseline(paths[:BASELINE_SAMPLE_SIZE], device, with_ocr=True) * len(paths) / BASELINE_SAMPLE_SIZE
    )
    print_result(
        f"score-image on {device}, {len(paths)} images",
        baseline_seconds / measurement.seconds,
        "5 on a CPU",
        f"{measurement}; baseline {baseline_seconds:.0f} s",
    )
    if device.type != "cpu":
        _benchmark_gpu(paths, device)


def _benchmark_gpu(paths: list[Path], device: torch.device) -> None:
    """Time both without OCR, and compare the GPU's techniques with the CPU's."""
    scorer, images = load_image_scorer(Device.AUTO, None), [decode_image(path.read_bytes()) for path in paths]
    batches = [paths[start : start + scorer.batch_size] for start in range(0, len(paths), scorer.batch_size)]
    scorer.encode_ocr_candidates(images[:1])
    scorer_seconds = time_call(
        lambda: [scorer.encode_ocr_candidates([decode_image(path.read_bytes()) for path in batch]) for batch in batches]
    )
    print_result("the same without OCR", _time_baseline(paths, device, with_ocr=False) / scorer_seconds, "2 on a GPU")
    gpu_results, cpu_results = (
        device_scorer.score_images(images) for device_scorer in (scorer, load_image_scorer(Device.CPU, None))
    )
    matches = [
        dict(gpu_result.techniques).keys() == dict(cpu_result.techniques).keys()
        for gpu_result, cpu_result in zip(gpu_results, cpu_results, strict=True)
    ]
    print_result("fraction of images with the CPU's techniques", float(np.mean(matches)), "1")


def _time_baseline(paths: list[Path], device: torch.device, with_ocr: bool) -> float:
    """Excludes model loading."""
    processor, ocr = AutoImageProcessor.from_pretrained(BASE_MODEL), RapidOCR(params={"Global.log_level": "critical"})
    model = SiglipVisionModel.from_pretrained(BASE_MODEL).to(device)

    @torch.inference_mode()
    def process_images() -> None:
        for start in range(0, len(paths), BASELINE_BATCH_SIZE):
            batch = [Image.open(path).convert("RGB") for path in paths[start : start + BASELINE_BATCH_SIZE]]
            model(**processor(images=batch, return_tensors="pt").to(device)).pooler_output.cpu()
            for image in batch if with_ocr else ():
                ocr(np.asarray(image))

    return time_call(process_images)
