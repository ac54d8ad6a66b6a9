"""A SMART standalone launch, from oidc-provider (npm) and a small gateway before a FHIR server."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.ehrs import Ehr
from tests.support.servers import HOST, answer, free_port

_PACKAGE = "oidc-provider@9.17.0"


class _Introspection:
    """The tokens that the provider says are live."""

    def __init__(self, http):
        self._http = http

    def __contains__(self, token):
        said = self._http.post("token/introspection", data={"token": token}, auth=("gateway",) * 2)
        return said.json().get("active", False)


def install(folder):
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    if not (npm := shutil.which("npm")):
        give_up("Node.js is not installed")
    command = [npm, "install", "--ignore-scripts", "--prefer-offline", "--prefix", folder, _PACKAGE]
    fetched = subprocess.run(command, capture_output=True, text=True)
    if fetched.returncode:
        give_up(f"{_PACKAGE} could not be installed: {fetched.stderr[-500:]}")
    return shutil.copy(Path(__file__).with_name("provider.mjs"), folder)


@contextmanager
def smart_ehr(script, redirect, scopes):
    """An `Ehr` that sends people to the provider, and takes only its tokens."""
    port = free_port()
    issuer = f"http://{HOST}:{port}"
    with Ehr() as gateway, httpx.Client(base_url=issuer, trust_env=False) as http:
        settings = {"port": port, "redirect": redirect, "fhir": gateway.url, "scopes": scopes}
        command = [shutil.which("node"), script, json.dumps(settings)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert "ready\n" in iter(process.stdout.readline, ""), "The provider did not start"
                gateway.tokens = _Introspection(http)
                gateway.faults[".well-known/smart-configuration"] = answer(
                    200,
                    http.get(".well-known/openid-configuration").json()
                    | {"capabilities": ["launch-standalone", "permission-v2"]},
                )
                yield gateway
            finally:
                process.terminate()


def browser(address, agrees=True):
    """Signs in as Dr. Seven on the provider's own pages."""
    with httpx.Client(follow_redirects=True, trust_env=False) as http:
        page = http.get(address)
        while prompt := re.search('name="prompt" value="(\\w+)"', page.text):
            if not agrees:
                http.get(f"{page.url}/abort")
                return
            page = http.post(page.url, data={"prompt": prompt[1], "login": "7", "password": "-"})
        assert "go back to Praxis" in page.text
