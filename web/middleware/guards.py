"""Middleware that adds security headers, limits the request body size and serves HEAD as GET."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ingest.http.limits import MAX_IMAGE_BYTES

MAX_BODY_BYTES = MAX_IMAGE_BYTES + 100_000
SECURITY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class GuardMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received_bytes = 0

        async def receive_with_limit() -> Message:
            nonlocal received_bytes
            content_length = Headers(scope=scope).get("content-length", "")
            if not content_length.isdecimal() or int(content_length) <= MAX_BODY_BYTES:
                message = await receive()
                received_bytes += len(message.get("body", b""))
                if received_bytes <= MAX_BODY_BYTES:
                    return message
            raise HTTPException(413, f"The request body exceeds the limit of {MAX_IMAGE_BYTES / 1e6:g} MB.")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [*message["headers"], *SECURITY_HEADERS]}
            await send(message)

        # The server's own scope still has method HEAD, so it omits the body.
        return await self._app(
            {**scope, "method": "GET"} if scope["method"] == "HEAD" else scope, receive_with_limit, send_with_headers
        )
