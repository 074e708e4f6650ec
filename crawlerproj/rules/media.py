"""What a response's media type says, beyond which parser takes it."""

from crawlerproj.content_types import charset, media_type

__all__ = ["charset", "is_download", "media_type"]


def is_download(name: str) -> bool:
    """Whether a media type is that of a document or a recording, not of a feed or a calendar."""
    return name.startswith(("application/", "image/", "audio/", "video/")) and not name.endswith(
        ("/json", "+json", "/xml", "+xml", "javascript")
    )
