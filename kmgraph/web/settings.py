"""How a service is set up."""

import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from kmgraph.errors import InputError
from kmgraph.operations.querying import DEFAULT_BOUNDS, Bounds


@dataclass(frozen=True)
class Settings:
    """Who may use the service, and from where. Without tokens it answers this machine only.

    `public_url` is the service's address behind a proxy. `origins` are other sites whose pages
    may read it. `bounds` limit users' SPARQL.
    """

    tokens: tuple[str, ...] = field(default=(), repr=False)
    read_tokens: tuple[str, ...] = field(default=(), repr=False)
    read_only: bool = False
    public_url: str | None = None
    origins: tuple[str, ...] = ()
    bounds: Bounds = DEFAULT_BOUNDS

    def __post_init__(self) -> None:
        for listed in (self.tokens, self.read_tokens, self.origins):
            if isinstance(listed, str) or not all(item.strip() for item in listed):
                raise InputError("Give tokens and origins as lists of texts that are not blank.")
        for url in filter(None, [self.public_url, *self.origins]):
            if not url.startswith(("http://", "https://")) or not urlsplit(url).netloc:
                raise InputError(f"{url} is not a web address, such as https://example.org.")
        if self.public_url:
            self.require_token("Behind a proxy")

    @property
    def has_tokens(self) -> bool:
        """Whether every request needs a token."""
        return bool(self.tokens or self.read_tokens)

    def require_token(self, where: str) -> None:
        """Raise `InputError` unless a token is set."""
        if not self.has_tokens:
            raise InputError(
                f"{where} others can reach the service, so it needs a token. Set KMGRAPH_TOKEN to "
                "a long random text, such as the output of `openssl rand -hex 24`."
            )


def is_loopback(host: str) -> bool:
    """Say whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def origin_of(url: str) -> str:
    """Return a URL's scheme, host and port, as a browser's Origin header has them."""
    parts = urlsplit(url.lower())
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
