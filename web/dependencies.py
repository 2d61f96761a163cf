"""FastAPI dependencies shared by the routes."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Request
from pydantic import ValidationError
from sqlalchemy.orm import Session

from app.schemas.filters import MAX_ID, Parameters
from web.errors import convert_validation_error


def _open_read_session(request: Request) -> Iterator[Session]:
    with request.app.state.database.read() as session:
        yield session


async def _is_full_text_enabled(request: Request) -> bool:
    return bool(request.app.state.settings.full_text)


ReadSession = Annotated[Session, Depends(_open_read_session, scope="function")]
FullText = Annotated[bool, Depends(_is_full_text_enabled)]
RowId = Annotated[int, Path(ge=0, le=MAX_ID)]


def parse_known_parameters(model: type[Parameters]) -> Any:
    """Return a dependency that parses `model`, ignoring unknown parameters such as a link's tracking parameters."""

    async def parse_parameters(request: Request) -> Parameters:
        submission = request.query_params
        names = {field.alias or name: field.default == [] for name, field in model.model_fields.items()}
        try:
            return model.model_validate(
                {
                    name: submission.getlist(name) if is_list else submission[name]
                    for name, is_list in names.items()
                    if name in submission
                }
            )
        except ValidationError as error:
            raise convert_validation_error(error.errors()[0]) from error

    return Depends(parse_parameters)


def require_found[Resource](resource: Resource | None, resource_name: str) -> Resource:
    if resource is None:
        raise HTTPException(404, f"There is no such {resource_name}.")
    return resource
