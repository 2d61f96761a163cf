"""Links from GDELT's Global Knowledge Graph files, one for each slot."""

import asyncio
import html
import io
import re
import zipfile
import zlib
from datetime import datetime

from ingest.article import Link, Via
from ingest.dates import try_parse_time
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.http.limits import Policy
from ingest.http.retries import retry_fetch
from ingest.outlets import OutletIndex
from ingest.reasons import Reason
from ingest.sources.slots import TIMESTAMP_FORMAT
from ingest.urls import clean_url

MAX_UNPACKED_BYTES = 200_000_000
_POLICY = Policy(max_bytes=MAX_UNPACKED_BYTES // 2, timeout_seconds=120, obey_robots=False)
_COLUMN_COUNT, _URL_COLUMN, _IMAGE_COLUMN, _EXTRAS_COLUMN = 27, 4, 18, 26
_EXTRA = re.compile(r"<(PAGE_TITLE|PAGE_PRECISEPUBTIMESTAMP)>(.*?)</\1>")


async def fetch_slot_links(client: Client, files_url: str, slot: datetime, outlets: OutletIndex) -> list[Link]:
    """Raises FetchError, with `Reason.GONE` where GDELT has no file for the slot."""

    async def download_links() -> list[Link]:
        response = await client.get(f"{files_url.rstrip('/')}/{slot:{TIMESTAMP_FORMAT}}.gkg.csv.zip", _POLICY)
        return await asyncio.to_thread(parse_gkg, response.body, slot, outlets)

    # GDELT sometimes serves a file that is still being written.
    return await retry_fetch(download_links, 2, lambda error: isinstance(error, CorruptFileError), backoff_seconds=0)


class CorruptFileError(FetchError):
    def __init__(self, detail: object) -> None:
        super().__init__(Reason.SERVER_ERROR, f"the GKG file is damaged: {detail}")


def parse_gkg(zipped: bytes, slot: datetime, outlets: OutletIndex) -> list[Link]:
    links, row_count = [], 0
    try:
        with zipfile.ZipFile(io.BytesIO(zipped)) as archive:
            member = archive.infolist()[0]
            # zipfile stops reading at the declared size, so a false size cannot bypass this limit.
            if member.file_size > MAX_UNPACKED_BYTES:
                raise FetchError(Reason.TOO_LARGE, f"over the limit of {MAX_UNPACKED_BYTES / 1e6:g} MB unpacked")
            with io.BufferedReader(archive.open(member), 1 << 20) as lines:  # type: ignore[type-var]
                for line in lines:
                    cells = line.split(b"\t", _COLUMN_COUNT - 1)
                    if len(cells) == _COLUMN_COUNT:
                        row_count += 1
                        if link := _parse_row(cells, slot, outlets):
                            links.append(link)
    except (zipfile.BadZipFile, zlib.error, EOFError, IndexError, ValueError, RuntimeError) as error:
        raise CorruptFileError(error) from error
    if not row_count:
        raise CorruptFileError(f"no row has {_COLUMN_COUNT} columns")
    return links


def _parse_row(cells: list[bytes], slot: datetime, outlets: OutletIndex) -> Link | None:
    raw_url = cells[_URL_COLUMN].decode(errors="replace")
    if not outlets.find(raw_url) or not (url := clean_url(raw_url)):
        return None
    extras = dict(_EXTRA.findall(cells[_EXTRAS_COLUMN].decode(errors="replace")))
    return Link(
        url=url,
        via=Via.GKG,
        title=html.unescape(extras.get("PAGE_TITLE", "")),
        seen=slot,
        published=try_parse_time(extras.get("PAGE_PRECISEPUBTIMESTAMP")),
        image_url=clean_url(cells[_IMAGE_COLUMN].decode(errors="replace")),
    )
