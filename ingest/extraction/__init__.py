"""Extracts the article from a page's HTML."""

import warnings

# Raised on import by trafilatura's downloader, which we never use.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")
