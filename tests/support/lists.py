"""Helpers that read every item of an API list."""

import csv
import io


def fetch_all_items(client, url):
    items = []
    while url:
        response = client.get(url)
        assert response.status_code == 200, response.text
        page = response.json()
        items += page["items"]
        url = page["next"]
    assert len(items) == page["total"] == len({item.get("id", item.get("date")) for item in items})
    return items


def parse_csv_rows(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))
