"""The one server that a workspace may talk to."""

import ssl
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, model_validator

from engine.hosts import is_this_computer
from sync.smart import redirect


class Connection(BaseModel):
    """Holds no secret, so it may be shown."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    url: HttpUrl
    auth: Literal["none", "token", "smart", "backend"] = "none"
    profile: str = "generic"
    # Only a server that someone has called a test server is sent synthetic patients.
    test_server: bool = False
    client_id: str = ""
    # Empty asks for what Praxis reads and writes.
    scopes: str = ""
    port: int = Field(redirect.PORT, ge=1024, le=65535)
    # Found once, when connecting, so that a later answer cannot send a refresh token elsewhere.
    token_url: str = ""
    revocation_url: str = ""
    algorithm: Literal["RS384", "ES384"] = "RS384"
    # The PEM certificate of a private authority, trusted in place of the system's.
    authority: str = ""

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if not all(map(is_private, filter(None, (self.base, self.token_url, self.revocation_url)))):
            raise ValueError("Plain http is allowed only on this computer; use https")
        if self.url.username or self.url.password or self.url.query or self.url.fragment:
            raise ValueError("Give the FHIR base address alone, without a user name or a query")
        if self.auth in ("smart", "backend") and not self.client_id:
            raise ValueError("Give the client ID that the EHR issued when Praxis was registered")
        if self.authority:
            try:
                ssl.create_default_context(cadata=self.authority)
            except ssl.SSLError, TypeError:
                raise ValueError("The certificate authority must be a PEM file") from None
        return self

    @property
    def base(self) -> str:
        return str(self.url).rstrip("/")


def is_private(url: str) -> bool:
    """Whether what is sent there is encrypted, or stays on this computer."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = parts.hostname or ""
    return bool(host) and (
        parts.scheme == "https" or (parts.scheme == "http" and is_this_computer(host))
    )
