"""The dashboard, rendered on the server."""

from fastapi import APIRouter

from crawlerproj.service.rest import refuse

__all__ = ["refuse", "router"]

router = APIRouter(include_in_schema=False)
