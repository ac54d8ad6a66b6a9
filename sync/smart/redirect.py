"""Where the browser comes back to. EHRs match this address exactly, so its port is fixed."""

PORT = 8765
HOST, PATH = "127.0.0.1", "/callback"


def address(port: int | str) -> str:
    return f"http://{HOST}:{port}{PATH}"
