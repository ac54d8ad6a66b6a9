"""Makes a second process do its share, however small the work or busy the computer."""

import os

from app import workers


def use_a_helper(monkeypatch):
    """For everything that it is offered. Returns the list of its answers."""
    answers, result = [], workers._Task.result

    def patiently(task):
        if task._offer:
            answers.append(task._offer.result())
        return result(task)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "_WORTH_A_HELPER", 2)
    monkeypatch.setattr(workers._Task, "take_back", lambda task: None)
    monkeypatch.setattr(workers._Task, "result", patiently)
    return answers
