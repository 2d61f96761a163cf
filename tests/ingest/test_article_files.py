import csv
import gzip
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.importers.article_files import ArticleFile
from ingest.importers.spreadsheet import FileError, read_rows
from ingest.outlets import DEFAULT_OUTLETS, Outlet, read_outlets

TEXT = 'One, "two";\nthree.'
ROW = {"id": "a", "title": "Café", "text": TEXT}
CELL = '"One, ""two"";\nthree."'


def write_file(directory, name, content):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps(ROW)),
        ("a.jsonl.gz", gzip.compress(json.dumps(ROW).encode())),
        ("a.txt", "\n" + json.dumps(ROW) + "\n\n"),
        ("a.json", json.dumps([ROW], indent=2)),
        ("a.csv", f"id,title,text\na,Café,{CELL}\n"),
        ("a.CSV", f"\ufeffOur archive;;\r\n\r\nID; Headline ;TEXT;\r\n;;\r\na;Café;{CELL};\r\n"),
        ("a.tsv", f"id\ttitle\tbody\na\tCafé\t{CELL}"),
    ],
)
def test_each_file_format_gives_the_same_record(tmp_path, name, content):
    records = [(row.id, row.title, row.text) for row in ArticleFile(write_file(tmp_path, name, content))]
    assert records == [("a", "Café", TEXT)]


def test_plain_text_is_one_article_exactly_as_given(tmp_path):
    [record] = ArticleFile(write_file(tmp_path, "story.txt", "One.\r\n\r\nTwo.\r\n"))
    assert record.id == "story"
    assert record.text == "One.\r\n\r\nTwo.\r\n"


def test_a_bad_row_names_its_line_and_the_rest_is_read(tmp_path):
    lines = [b'{"text": "ok"}', b"{broken", b'{"title": "a"}', b'{"text": 1}', b'{"text": "caf\xe9"}']
    lines += [json.dumps({"text": "a" * 200_001}).encode(), b'{"text": "ok"}']
    records = list(ArticleFile(write_file(tmp_path, "a.jsonl", b"\n".join(lines))))
    assert [record.location[-1] for record in records if record.error] == list("23456")
    assert "UTF-8" in records[4].error
    assert "200,000" in records[5].error


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "title,summary\na,b", "no column named 'text'"),
        ("a.csv", "text\nab".encode("utf-16-le"), "UTF-8"),
        ("a.jsonl.gz", b"plain", "gzip"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(FileError, match=cause):
        list(ArticleFile(write_file(tmp_path, name, content)))


def test_ambiguous_date_uses_the_inferred_order_or_raises(tmp_path):
    file = ArticleFile(write_file(tmp_path, "a.csv", "date,text\n01/02/2025,a\n13/02/2025,b"))
    assert file.parse_published(next(iter(file))) == datetime(2025, 2, 1, tzinfo=UTC)
    file = ArticleFile(write_file(tmp_path, "b.csv", "date,text\n01/02/2025,a"))
    with pytest.raises(ValueError, match="--day-first"):
        file.parse_published(next(iter(file)))


@given(st.lists(st.text('ab,;\t"\n é').map(lambda text: f"x{text}"), min_size=1), st.sampled_from(",;\t|"))
def test_csv_writer_output_round_trips(texts, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    file.seek(0)
    assert [row["text"] for _, row in read_rows(file, "text", {})] == texts


def test_the_default_outlets_load():
    assert len(read_outlets(DEFAULT_OUTLETS)) == 56


def test_domains_may_be_urls(tmp_path):
    path = write_file(tmp_path, "o.csv", "Name;Domain\nCourier;https://WWW.Courier.example/, courier.test\n")
    assert read_outlets(path) == [Outlet("Courier", ("courier.example", "courier.test"))]


@pytest.mark.parametrize("row", ["B,a.example,", "B,,", "B,b.example,b.example/feed"])
def test_a_bad_outlet_names_its_line(tmp_path, row):
    with pytest.raises(FileError, match="line 3"):
        read_outlets(write_file(tmp_path, "o.csv", f"name,domains,feed_url\nA,a.example,\n{row}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_excel_tab_separated_text_is_parsed(tmp_path, encoding):
    file = ArticleFile(
        write_file(tmp_path, "a.txt", "Title\tDate\tText\r\nCafé\t45978,5\tIt rained.\r\n".encode(encoding))
    )
    [record] = file
    assert record.title == "Café"
    assert record.text == "It rained."
    assert str(file.parse_published(record)) == "2025-11-17 12:00:00+00:00"


def test_integral_float_id_is_converted_to_int(tmp_path):
    assert [record.id for record in ArticleFile(write_file(tmp_path, "a.jsonl", '{"id": 12.0, "text": "a"}'))] == [12]
