"""Where Earmark's own server listens, and the address at which annotators reach it."""

import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from earmark.core.errors import InputError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8080
LOOPBACK = (DEFAULT_HOST, "localhost", "::1")
_EVERY_INTERFACE = "0.0.0.0"


@dataclass(frozen=True)
class ServerAddress:
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    #: The address of a reverse proxy, or the name by which others know this machine.
    public_url: str | None = None

    def __post_init__(self) -> None:
        if not self.host or set(self.host) & set(":/ "):
            raise InputError(
                f"--host is '{self.host}'. Give an IPv4 address or a name, such as 0.0.0.0."
            )
        if self.public_url is not None and not _is_origin(self.public_url):
            raise InputError(
                f"--public-url is '{self.public_url}'. Give an address without a path, such as "
                "https://review.example.org."
            )

    @property
    def local_url(self) -> str:
        """The address that Earmark itself uses."""
        host = DEFAULT_HOST if self.host == _EVERY_INTERFACE else self.host
        return f"http://{host}:{self.port}"

    @property
    def url(self) -> str:
        """The address in the links for annotators."""
        if self.public_url:
            return self.public_url.rstrip("/").lower()
        if self.host == _EVERY_INTERFACE:
            return f"http://{socket.gethostname()}:{self.port}"
        return self.local_url

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")

    @property
    def warning(self) -> str | None:
        if self.is_https or (self.host in LOOPBACK and urlsplit(self.url).hostname in LOOPBACK):
            return None
        return (
            f"{self.url} does not use HTTPS, so others on the network can read passwords, audio "
            "and answers. Put a reverse proxy in front, and give its https:// address as "
            "--public-url."
        )

    @property
    def settings(self) -> dict[str, str]:
        """Label Studio's settings for being reached through another address."""
        if not self.public_url:
            return {}
        cookies = {"SESSION_COOKIE_SECURE": "1", "CSRF_COOKIE_HTTPONLY": "0"}
        return {"HOST": self.url, "CSRF_TRUSTED_ORIGINS": self.url} | (
            cookies if self.is_https else {}
        )


def _is_origin(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    has_more = parts.path.strip("/") or parts.query or parts.fragment
    return parts.scheme in ("http", "https") and has_host and not has_more
