"""End-to-end user workflows on the demo."""

from playwright.sync_api import expect

from tests.support import news
from tests.support.harness import TOKEN


def click_links(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def submit_search(page, q):
    click_links(page, "Search")
    page.get_by_role("searchbox").fill(q)
    page.get_by_role("button", name="Search").click()


def test_front_page_links_through_to_technique_explanation(page):
    expect(page.locator(".demo")).to_contain_text("Fiction")
    click_links(page, "Most loaded", "Hide sport", news.BRIDGE["title"])
    page.locator(".snippet mark").last.click()
    expect(page.locator(".sentence:target mark").first).to_be_visible()
    page.locator(".notes").get_by_role("link", name="Flagged wording").first.click()
    expect(page.locator("dt:target + dd")).to_contain_text("Words that seem chosen to sway")
    expect(page.get_by_role("link", name="the GDELT Project")).to_have_attribute(
        "href", "https://www.gdeltproject.org/"
    )


def test_comparing_outlets(page):
    click_links(page, "Mint Square")
    for outlet in ("Meridian Wire", "Radio Selm"):
        page.get_by_label(outlet).check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".side", has_text="Order restored")).to_contain_text("illegal encampment")
    expect(page.locator(".phrase", has_text="pro-democracy protesters")).to_contain_text("Meridian Wire 2")


def test_filtering_sentences_by_voice(page):
    submit_search(page, "toll")
    click_links(page, "Sentences")
    page.get_by_text("Filters").click()
    page.locator("[name=voice]").select_option("quoted")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".rows > li").first).to_contain_text("in a quotation whose speaker we could not name")
    expect(page.locator(".rows")).not_to_contain_text("own voice")


def test_charting_an_outlet(page):
    click_links(page, "Outlets", "The Daily Clarion")
    page.locator("[name=kind]").select_option("all")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#peers")).to_contain_text("On the same 24 events, its writing scored more loaded")
    expect(page.locator(".trend .gap")).to_have_count(2)
    page.locator("[name=kind]").select_option("opinion")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#peers")).to_contain_text("Too few to compare")


def test_finding_earliest_phrase_match(page):
    submit_search(page, '"pro-democracy protesters"')
    expect(page.locator("#total")).to_have_text("2")
    expect(page.locator("#earliest")).to_contain_text("Meridian Wire")


def test_listing_copies(page):
    click_links(page, "Mint Square")
    page.get_by_text("Much the same text in").click()
    click_links(page, "Follow this story")
    expect(page.locator(".timeline > li")).to_have_count(3)
    expect(page.locator(".timeline > li").last.locator(".changes ins").last).to_have_text("regime")


def test_listing_blind_spots(page):
    click_links(page, "Blind spots")
    page.locator("[name=outlet]").select_option("ownership:state")
    page.locator("[name=without]").select_option("The Daily Clarion")
    page.get_by_role("button", name="List events").click()
    expect(page.locator(".events h2").first).to_have_text(news.FORTNIGHT[0]["title"])
    expect(page.locator("#collected")).to_contain_text("We collected 25 articles")


def test_analysing_a_text_and_an_image(page, base_models):
    click_links(page, "Analyse")
    page.locator("textarea").fill(news.FLOOD_RANT["text"])
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(".verdict")).to_contain_text("oaded")
    expect(page.locator("#nearest")).to_contain_text("Tarn")
    page.locator("[name=image]").set_input_files(news.DEMO_FILE.with_name("card.webp"))
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(".picture")).to_contain_text("ROB YOU BLIND")


def test_exporting_csv_and_atom(page):
    submit_search(page, "ferry")
    with page.expect_download() as download:
        click_links(page, "CSV")
    assert len(download.value.path().read_text().splitlines()) - 1 == int(page.locator("#total").inner_text()) == 5
    feed = page.request.get(page.get_by_role("link", name="Atom").get_attribute("href"))
    assert feed.text().count("<entry>") == 5


def test_an_operator_signs_in_and_pauses_the_schedule(page):
    page.goto("/ops")
    page.get_by_label("Token").fill(TOKEN)
    for button in ("Sign in", "Pause the schedule"):
        page.get_by_role("button", name=button).click()
    expect(page.locator("#job-collect .state")).to_have_text("paused")
