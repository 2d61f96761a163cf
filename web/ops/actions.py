"""The operator's actions, from the dashboard's forms or through the API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from app.clock import get_utc_now
from app.errors import OperatorError
from app.operations.actions import Action, perform_action
from web.errors import ERROR_RESPONSES
from web.ops.access import require_csrf_token, require_token

router = APIRouter()


class ActionForm(Action):
    key: str = ""


@router.post(
    "/api/v1/ops/actions", name="act", status_code=202, dependencies=[Depends(require_token)], responses=ERROR_RESPONSES
)
def post_action(request: Request, action: Action) -> Action:
    """Do what a button of the dashboard does. A run that it starts goes on after the answer. For operators."""
    try:
        perform_action(action, request.app.state.database, request.app.state.jobs, get_utc_now())
    except OperatorError as error:
        raise HTTPException(409, f"That cannot be done: {error}.") from error
    return action


@router.post("/ops/actions", include_in_schema=False)
def submit_action_form(request: Request, action: Annotated[ActionForm, Form()]) -> Response:
    require_csrf_token(request, action.key)
    post_action(request, action)
    return RedirectResponse(f"/ops?done={action.action}", 303)
