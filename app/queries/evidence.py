"""Builds the evidence for the score of a stored or submitted article."""

from app.db.models import Article
from app.queries.excerpt import build_public_sentences, build_span_item, get_sentence_extents
from app.schemas.responses import Evidence, ImageItem, ImageTechnique, InfluenceItem
from nlp.document import FLAG_THRESHOLD, Voice
from nlp.words import split_lowercase_words
from scoring.images.result import ImageResult
from scoring.text.assessment import Assessment


def build_evidence(title: str, text: str, assessment: Assessment, full_text: bool) -> Evidence:
    flagged = [sentence.voice for sentence in assessment.sentences if sentence.score >= FLAG_THRESHOLD]
    return Evidence(
        word_count=len(split_lowercase_words(text)),
        sentence_count=len(get_sentence_extents(text, assessment)),
        flagged_counts={voice: flagged.count(voice) for voice in Voice},
        explanation=assessment.explanation,
        influences=[InfluenceItem(**influence._asdict()) for influence in assessment.influences],
        headline_spans=[build_span_item(title, span) for span in assessment.headline_spans],
        sentences=build_public_sentences(text, assessment, full_text),
    )


def build_lead_image_item(article: Article) -> ImageItem | None:
    if article.image and not article.image_reason:
        image = article.image
        return build_image_item(image.finding, image.model).model_copy(
            update={"thumbnail": get_thumbnail_path(image.id)}
        )
    return ImageItem(reason=article.image_reason) if article.image_reason else None


def build_image_item(result: ImageResult | None, model: str | None) -> ImageItem:
    if not result:
        return ImageItem(reason="not_yet_scored")
    techniques = [ImageTechnique(**detection._asdict()) for detection in result.techniques]
    return ImageItem(text=result.text, techniques=techniques, model=model)


def get_thumbnail_path(image_id: int) -> str:
    return f"/images/{image_id}.webp"
