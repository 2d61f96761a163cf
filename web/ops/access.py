"""Operator authentication, by bearer token or signed session cookie."""

import hashlib
import hmac
import time
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from web.rendering import render_page

SESSION_SECONDS = 7 * 86400
SESSION_COOKIE = "slantwise_ops"

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
CHALLENGE_HEADERS = {"WWW-Authenticate": "Bearer"}

router = APIRouter(include_in_schema=False)


def has_valid_token(request: Request, bearer: Bearer) -> bool:
    return bearer is not None and _is_valid_token(request, bearer.credentials)


def require_token(is_authenticated: Annotated[bool, Depends(has_valid_token)]) -> None:
    """Accept only the bearer token: accepting the cookie would allow CSRF."""
    if not is_authenticated:
        raise HTTPException(
            401, "This needs the operator's token, as `Authorization: Bearer TOKEN`.", CHALLENGE_HEADERS
        )


def is_signed_in(request: Request) -> bool:
    expiry, _, signature = request.cookies.get(SESSION_COOKIE, "").partition(".")
    return _is_valid_signature(request, f"session {expiry}", signature) and int(expiry) > time.time()


def get_csrf_token(request: Request) -> str:
    """Return the session's CSRF token, which every dashboard form includes."""
    return _sign_message(request, _build_csrf_message(request))


def require_csrf_token(request: Request, key: Annotated[str, Form()] = "") -> None:
    if not (is_signed_in(request) and _is_valid_signature(request, _build_csrf_message(request), key)):
        raise HTTPException(403, "That form is not from your dashboard, or has expired. Open /ops again.")


@router.post("/ops/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    if not _is_valid_token(request, token.strip()):
        return render_sign_in_page(request, is_token_invalid=True)
    expiry, response = int(time.time()) + SESSION_SECONDS, RedirectResponse("/ops", 303)
    session = f"{expiry}.{_sign_message(request, f'session {expiry}')}"
    is_secure = request.url.scheme == "https"
    response.set_cookie(
        SESSION_COOKIE, session, SESSION_SECONDS, path="/ops", secure=is_secure, httponly=True, samesite="strict"
    )
    return response


@router.post("/ops/sign-out", dependencies=[Depends(require_csrf_token)])
def sign_out() -> Response:
    response = RedirectResponse("/ops", 303)
    response.delete_cookie(SESSION_COOKIE, path="/ops")
    return response


def render_sign_in_page(request: Request, is_token_invalid: bool = False) -> Response:
    page = render_page(request, "ops_sign_in.html", 401, is_token_invalid=is_token_invalid)
    page.headers.update(CHALLENGE_HEADERS)
    return page


def _get_token(request: Request) -> bytes:
    token = request.app.state.settings.ops_token
    return token.get_secret_value().strip().encode() if token else b""


def _is_valid_token(request: Request, submission: str) -> bool:
    return bool(_get_token(request)) and hmac.compare_digest(submission.encode(errors="replace"), _get_token(request))


def _build_csrf_message(request: Request) -> str:
    return f"form {request.cookies.get(SESSION_COOKIE)}"


def _sign_message(request: Request, message: str) -> str:
    return hmac.new(_get_token(request), message.encode(errors="replace"), hashlib.sha256).hexdigest()


def _is_valid_signature(request: Request, message: str, submission: str) -> bool:
    return bool(_get_token(request)) and hmac.compare_digest(
        submission.encode(errors="replace"), _sign_message(request, message).encode()
    )
