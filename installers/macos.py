"""A disk image of the app, signed and notarized when there are credentials."""

import json
import os
import platform
import shutil
from pathlib import Path

import click

from installers import NOTICES
from installers.steps import VERSION, emptied, run


def package(app: Path, extras: Path, out: Path) -> Path:
    """PyInstaller has already signed the app: with an identity, under the hardened runtime."""
    identity = os.environ.get("PRAXIS_SIGNING_IDENTITY")
    profile = os.environ.get("PRAXIS_NOTARY_PROFILE")
    if profile and not identity:
        raise click.ClickException("Notarizing needs PRAXIS_SIGNING_IDENTITY too")
    # PyInstaller only warns if signing fails.
    run("codesign", "--verify", "--deep", "--strict", app)
    if profile:  # The app gets a ticket of its own, so that it opens with no internet.
        run("ditto", "-c", "-k", "--keepParent", app, extras / "Praxis.zip")
        _notarize(extras / "Praxis.zip", app, profile)

    volume = emptied(extras / "volume")
    run("ditto", app, volume / app.name)
    shutil.copy(extras / NOTICES, volume)
    (volume / "Applications").symlink_to("/Applications")
    target = out / f"Praxis-{VERSION}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-ov", "-volname", "Praxis", "-srcfolder", volume, target)
    if identity:
        run("codesign", "--sign", identity, "--timestamp", target)
    if profile:
        _notarize(target, target, profile)
    return target


def _notarize(upload: Path, holder: Path, profile: str) -> None:
    submit = ("xcrun", "notarytool", "submit", upload, "--keychain-profile", profile, "--wait")
    verdict = json.loads(run(*submit, "--output-format", "json", capture=True))
    if verdict["status"] != "Accepted":
        raise click.ClickException(
            f"Apple refused {upload.name}. `xcrun notarytool log {verdict['id']}` says why"
        )
    run("xcrun", "stapler", "staple", holder)
