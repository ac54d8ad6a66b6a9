"""A Writer that answers from a script, because no model that passes the gate is at hand."""

import json

from engine.inference import Models


class Scripted:
    """An answer is a function of the material, a value, text or an error. The last repeats."""

    def __init__(self, *answers, id="scripted@0123456789ab"):
        self.id, self._answers, self.asked = id, answers, []

    def write(self, instructions, material, schema):
        answer = self._answers[min(len(self.asked), len(self._answers) - 1)]
        self.asked.append((instructions, json.loads(material), schema))
        if isinstance(answer, Exception):
            raise answer
        answer = answer(json.loads(material)) if callable(answer) else answer
        return answer if isinstance(answer, str) else json.dumps(answer)


def citing(material, words, text):
    """A statement that cites the first source with these words."""
    found = next(id for id, source in material["sources"].items() if words in source)
    return {"cites": [found], "text": text}


def stating(words, text):
    return lambda material: {"statements": [citing(material, words, text)]}


def assessment(*claims, doubts=(), escalate=None):
    return {"claims": claims, "doubts": doubts, "escalate": escalate}


def serve(monkeypatch, **writers):
    monkeypatch.setattr("app.models.serving", lambda *_: Models(**writers))
