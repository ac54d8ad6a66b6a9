"""Someone at the real command line."""

import json
import os
import subprocess
import sys

import click
from click.testing import CliRunner

from tests.support import fhir
from ui.cli import praxis as command_line

ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b31m\x7f\u202e\u2028"


class Praxis:
    """The command line, on one workspace."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {"PRAXIS_WORKSPACE": str(folder / "workspace"), "PRAXIS_PASSPHRASE": "test"}

    def __call__(self, *words, status=0, **env):
        runner = CliRunner(env=self.env | env, catch_exceptions=False)
        # With color, as on a terminal: otherwise click itself strips some escapes.
        result = runner.invoke(command_line, list(map(str, words)), color=True)
        assert result.exit_code == status, result.output
        return result

    def json(self, *words, status=0):
        lines = self(*words, "--json", status=status).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def start(self, *words):
        """In a process of its own."""
        program = [sys.executable, "-c", "from ui.cli import main; main()", *words]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(program, env=os.environ | self.env, encoding="utf-8", **pipes)

    def flag(self, patient):
        """Imports a patient with a critical potassium, and returns their card."""
        potassium = fhir.observation("potassium", 6.6, of=patient["id"], id="k")
        record = json.dumps(fhir.bundle(patient, potassium), ensure_ascii=False)
        self("import", fhir.write(self.folder / "in.json", record))
        self("review", "--as-of", fhir.TODAY)
        return self.json("queue")[0]["id"]


def commands(group=command_line, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command
