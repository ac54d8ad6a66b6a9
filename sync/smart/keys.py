"""The key with which Praxis proves to an EHR that it is the client that was registered."""

import json
import secrets
import time

from joserfc import jwt
from joserfc.jwk import RSAKey

from sync.transport import Json

_ALGORITHM = "RS384"
# SMART allows five minutes, which a clock that runs a little fast would overshoot.
_LIFETIME = 240


def generate() -> str:
    key = RSAKey.generate_key(3072, {"alg": _ALGORITHM, "use": "sig"}, auto_kid=True)
    return json.dumps(key.as_dict(private=True))


def public_set(private: str) -> Json:
    return {"keys": [RSAKey.import_key(json.loads(private)).as_dict(private=False)]}


def assertion(private: str, client_id: str, token_url: str) -> dict[str, str]:
    """The fields that authenticate one token request."""
    key, now = RSAKey.import_key(json.loads(private)), int(time.time())
    header = {"alg": _ALGORITHM, "kid": key.kid, "typ": "JWT"}
    claims = {"iss": client_id, "sub": client_id, "aud": token_url}
    unique = {"iat": now, "exp": now + _LIFETIME, "jti": secrets.token_urlsafe(24)}
    return {
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": jwt.encode(header, claims | unique, key, algorithms=[_ALGORITHM]),
    }
