"""REST routes for files: getting a short-lived token, and downloading with it."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Path, Query, Response

from crawlerproj.service.http.auth import MayRead, ServiceDep
from crawlerproj.service.http.bodies import attachment
from crawlerproj.service.http.rest.schemas import One, Token
from crawlerproj.service.records import iso
from crawlerproj.service.results.downloads import TOKEN_SECONDS

router = APIRouter(prefix="/files/{fileId}", tags=["Files"])

FileId = Annotated[str, Path(alias="fileId")]


@router.post("/download-token", status_code=201, response_model=One[Token])
async def create_token(
    file_id: FileId,
    key: MayRead,
    service: ServiceDep,
    expires_in: Annotated[int, Query(ge=1, le=3600, description="Seconds.")] = TOKEN_SECONDS,
) -> Any:
    """Creates a short-lived token for downloading a file. Needs `scrapers:read`."""
    await service.downloads.find(key.workspace, file_id)
    token, expires = service.downloads.token(file_id, expires_in)
    return {"data": {"token": token, "expires_at": iso(expires)}}


@router.get("/download", response_class=Response)
async def download(
    file_id: FileId,
    key: MayRead,
    service: ServiceDep,
    x_download_token: Annotated[str, Header()],
) -> Response:
    """Downloads a file. Needs `scrapers:read` as well as the token."""
    file = await service.downloads.find(key.workspace, file_id)
    service.downloads.check(file_id, x_download_token)
    return attachment(file)
