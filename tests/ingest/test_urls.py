import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ingest.urls import clean_url, get_url_key, is_index_page, is_same_brand


def get_key(url):
    return get_url_key(clean_url(url))


@pytest.mark.parametrize(
    "url_variant",
    [
        "http://www.courier.example/news/toll/",
        "https://COURIER.example:443/news/toll",
        "https://courier.example/news/toll?utm_source=x&fbclid=y#top",
        "https://courier.example/news/toll?at_medium=RSS&traffic_source=rss&CMP=share",
        "https://courier.example/news/toll/amp/",
        "https://courier.example/amp/news/toll",
        "https://amp.courier.example/news/toll.amp",
        "https://m.courier.example/news/toll?outputType=amp",
        "https://courier.example/news/toll?amp=1",
        "https://courier-example.cdn.ampproject.org/c/s/courier.example/news/toll",
    ],
)
def test_variants_of_one_url_share_a_key(url_variant):
    assert get_key(url_variant) == get_key("https://courier.example/news/toll")


@pytest.mark.parametrize("name", ["id", "p", "cid", "eid", "story"])
def test_query_ids_give_distinct_keys(name):
    assert get_key(f"https://courier.example/read?{name}=1") != get_key(f"https://courier.example/read?{name}=2")


def test_a_slug_that_ends_in_amp_is_not_an_amp_form():
    assert get_key("https://courier.example/review/a-new-guitar-amp").endswith("guitar-amp")


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "file:///etc/hosts", "http://", "http://a:b@courier.example/", "http://[", "/a"],
)
def test_invalid_and_non_http_urls_are_rejected(url):
    assert clean_url(url) is None


def test_index_pages_are_distinguished_from_articles():
    assert all(map(is_index_page, ["http://a.example/", "http://a.example/en/news/", "http://a.example/author/vale"]))
    assert not any(map(is_index_page, ["http://a.example/?p=12", "http://a.example/news/toll"]))


def test_brand_ignores_the_public_suffix_and_ip_addresses_differ():
    assert is_same_brand("https://www.courier.co.uk/a", "https://courier.com/a")
    assert not is_same_brand("https://courier.co.uk/a", "https://clarion.co.uk/a")
    assert not is_same_brand("http://127.0.0.2/a", "http://127.0.0.3/a")


@given(st.sampled_from(["http://", "https://a.example/"]), st.text("ab.:/?&=#%[]@ \né1") | st.text())
def test_every_clean_url_has_a_printable_key(prefix, rest):
    url = clean_url(prefix + rest)
    assume(url)
    assert url.startswith("http")
    assert get_url_key(url).isprintable()
