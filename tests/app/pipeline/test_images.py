from dataclasses import replace

from app.db.models import Image, Thumbnail
from app.workers import functions
from tests.support import news
from tests.support.harness import AS_OPERATOR, TODAY, on_both_databases
from tests.support.images import encode_image, load_drawing
from tests.support.servers import StubResponse

CARD, BRIDGE = encode_image(load_drawing("card"), "PNG"), encode_image(load_drawing("bridge"))


def publish_stories(harness, *stories_and_images):
    urls = []
    for story, image in stories_and_images:
        site = harness.clarion if story is news.BRIDGE_RANT else harness.courier
        image_url = image if isinstance(image, str) else site.add(f"/{story['id']}.jpg", image)
        urls.append(site.add(f"/news/story-{story['id']}", news.build_page(story, image=image_url)))
    harness.list_in_gdelt(*urls)


@on_both_databases
def test_an_image_result_does_not_change_the_text_score(harness, base_models):
    publish_stories(harness, (news.BRIDGE, BRIDGE), (news.BRIDGE_RANT, CARD))
    harness.collect(replace(TODAY, with_images=False))
    scores = [article.score for article in harness.load_articles()]
    assert harness.load_rows(Image) == []
    assert list(harness.collect())[-4:] == ["stories", "images", "rescore", "resummarize"]
    assert [article.score for article in harness.load_articles()] == scores

    site = harness.create_client()
    photo, card = (site.get(f"/api/v1/articles/{article.id}").json()["image"] for article in harness.load_articles())
    assert photo["techniques"] == []
    assert "ROB YOU BLIND" in card["text"]
    assert bool(card["techniques"])
    assert site.get(card["thumbnail"]).headers["Content-Type"] == "image/webp"
    assert site.get("/api/v1/articles?flagged_image=true").json()["total"] == 1
    front, article = site.get("/").text, site.get("/articles/2").text
    assert photo["thumbnail"] in front
    assert card["thumbnail"] not in front
    assert ".jpg" not in front + article
    assert "ROB YOU BLIND" in article
    assert harness.collect()["images"].total == 0


def test_one_image_is_scored_once_and_shown_under_its_headlines(harness, base_models):
    smaller = encode_image(load_drawing("bridge").resize((360, 240)))
    publish_stories(harness, (news.BRIDGE, BRIDGE), (news.BRIDGE_QUOTING, BRIDGE), (news.BRIDGE_RANT, smaller))
    assert harness.collect()["images"].counts == {"plain": 2, "already known": 1}
    [shared_image] = harness.create_client().get("/api/v1/events/1").json()["shared_pictures"]
    assert len(shared_image["article_ids"]) == 3
    assert "One picture, several headlines" in harness.create_client().get("/events/1").text


def test_one_file_on_two_hosts_is_processed_once(harness, base_models, monkeypatch):
    processed_files, submit = [], harness.workers.submit

    def record_call(function, *arguments, **options):
        if function is functions.process_images:
            processed_files.extend(arguments[0])
        return submit(function, *arguments, **options)

    monkeypatch.setattr(harness.workers, "submit", record_call)
    publish_stories(harness, (news.BRIDGE, BRIDGE), (news.BRIDGE_RANT, BRIDGE))
    assert harness.collect()["images"].counts == {"plain": 1, "already known": 1}
    assert processed_files == [BRIDGE]
    assert [article.image_id for article in harness.load_articles()] == [1, 1]


def test_an_outlets_placeholder_image_is_ignored(harness, base_models):
    logo = harness.courier.add("/logo.png", CARD)
    publish_stories(harness, *((story, logo) for story in (news.BRIDGE, news.FLOOD, news.FERRY, news.MOTH)))
    harness.collect()
    assert [article.image_reason for article in harness.load_articles()] == ["standing"] * 4
    assert harness.courier.count_requests("/logo.png") == 1
    assert harness.create_client().get("/images/1.webp").status_code == 404


def test_a_bad_image_affects_no_other(harness, start_server, base_models):
    private = start_server("127.0.0.9")
    responses = {
        "corrupt": BRIDGE[:3000],
        "unsupported": "<svg/>",
        "too_large": StubResponse(lambda: [bytes(1_000_000)] * 16),
        "gone": StubResponse(status=404),
        "private_address": private.add("/a.jpg", BRIDGE),
        "server_error": [StubResponse(status=503)] * 3 + [BRIDGE],
        None: BRIDGE,
    }
    images = (StubResponse(response) if response == "<svg/>" else response for response in responses.values())
    publish_stories(harness, *zip(news.FORTNIGHT[6::2], images, strict=False))
    harness.collect()
    assert [article.image_reason for article in harness.load_articles()] == list(responses)
    assert private.requests == []
    assert harness.collect()["images"].counts == {"already known": 1}
    assert harness.load_articles()[-2].image_reason is None


def test_with_scoring_off_there_are_thumbnails_and_the_dashboard_says_so(harness, base_models, tmp_path):
    publish_stories(harness, (news.BRIDGE_RANT, CARD))
    with_models = harness.settings
    harness.update_settings(models_dir=tmp_path)
    harness.collect()
    assert len(harness.load_rows(Thumbnail)) == 1
    assert harness.load_rows(Image)[0].finding is None
    assert "Image scoring is off" in harness.create_client().get("/ops", headers=AS_OPERATOR).text

    harness.settings = with_models
    harness.collect()
    assert [image.is_flagged for image in harness.load_rows(Image)] == [True]
    assert "Image scoring is on" in harness.create_client().get("/ops", headers=AS_OPERATOR).text
