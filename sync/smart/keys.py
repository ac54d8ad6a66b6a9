"""The keys with which Praxis proves to an EHR that it is the client that was registered."""

import json
import secrets
import time

from joserfc import jwt
from joserfc.jwk import ECKey, KeySet, RSAKey

from sync.transport import Json

# SMART allows five minutes, which a clock that runs a little fast would overshoot.
_LIFETIME = 240


def generate() -> str:
    """SMART lets a server take just one of these two kinds."""
    rsa = RSAKey.generate_key(3072, {"alg": "RS384", "use": "sig"}, auto_kid=True)
    elliptic = ECKey.generate_key("P-384", {"alg": "ES384", "use": "sig"}, auto_kid=True)
    return json.dumps(KeySet([rsa, elliptic]).as_dict(private=True))


def public_set(private: str) -> Json:
    return dict(KeySet.import_key_set(json.loads(private)).as_dict(private=False))


def assertion(private: str, algorithm: str, client_id: str, token_url: str) -> dict[str, str]:
    """The fields that authenticate one token request."""
    (key,) = (each for each in KeySet.import_key_set(json.loads(private)) if each.alg == algorithm)
    now = int(time.time())
    header = {"alg": algorithm, "kid": key.kid, "typ": "JWT"}
    claims = {"iss": client_id, "sub": client_id, "aud": token_url}
    unique = {"iat": now, "exp": now + _LIFETIME, "jti": secrets.token_urlsafe(24)}
    return {
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": jwt.encode(header, claims | unique, key, algorithms=[algorithm]),
    }
