"""What an installed Praxis must do on any system, given a way to run it."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

DIST = Path(__file__).parents[2] / "dist"


def built(pattern, command):
    found = sorted(DIST.glob(pattern), key=lambda file: file.stat().st_mtime)
    return found[-1] if found else pytest.skip(f"Build it first, with `{command}`")


class Installed:
    def __init__(self, command, folder, env):
        self.command, self.folder = command, folder
        self.env = env | {"PRAXIS_MODELS": str(folder / "library")}

    def run(self, *words, **options):
        began = time.monotonic()
        done = subprocess.run(
            [*self.command, *words],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            **{"input": ""} | options,
        )
        print(f"{time.monotonic() - began:5.1f} s  praxis {' '.join(words)}")
        return done

    def __call__(self, *words):
        done = self.run(*words, "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def self_test(self):
        return {check["name"]: check["detail"] for check in self("doctor", "--self-test")}

    def check_the_main_job(self):
        self("demo", "--patients", "60", "--export", "Zoë's export")
        assert self("import", "Zoë's export")[0]["added"] > 1000
        assert self("queue")[0]["tier"] == "critical"

    def check_triage_with_the_shipped_models(self):
        texts = ["I have crushing chest pain and I am sweating.", "Please resend my parking form."]
        lines = (json.dumps({"id": str(id), "text": text}) for id, text in enumerate(texts))
        (self.folder / "messages.jsonl").write_text("\n".join(lines))
        pain, form = self("triage", "messages.jsonl")
        assert (pain["urgency"], form["urgency"]) == ("critical", "routine")
        assert {id.partition("@")[0] for id in pain["models"]} == {
            "all-MiniLM-L6-v2",
            "flan-t5-base",
        }
        assert not list((self.folder / "library").glob("*.gguf"))

    @contextmanager
    def demo_window(self, picture):
        """Opens the demo on the X display, saves a picture of it, and keeps it open."""
        screen = os.environ | {"DISPLAY": self.env["DISPLAY"]}
        find = ["xdotool", "search", "--onlyvisible", "--name", "synthetic demo"]
        command = [*self.command, "demo", "--patients", "60"]
        with subprocess.Popen(command, cwd=self.folder, env=self.env) as window:
            try:
                wait_for(
                    lambda: (
                        window.poll() is not None
                        or subprocess.run(find, env=screen, capture_output=True).stdout
                    )
                )
                time.sleep(10)  # For the first card.
                assert window.poll() is None
                subprocess.run(["import", "-window", "root", picture], env=screen, check=True)
                yield
            finally:
                window.kill()


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)
