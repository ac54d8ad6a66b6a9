"""Which addresses stay on this computer, and so need no encryption."""

from ipaddress import ip_address


def is_this_computer(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
