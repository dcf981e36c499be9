"""Stands in for Anthropic's SDK."""
from types import SimpleNamespace

from puppet import exchange


def create(*, messages, tools, system, **_):
    answer = exchange({"tools": tools, "system": system, "last": messages[-1]["content"]})
    calls = [{"type": "tool_use", "id": f"toolu_{len(messages)}", "name": "computer", "input": answer}]
    return SimpleNamespace(content=[{"type": "text", "text": "Next, I send it."}] + (calls if answer else []))


def Anthropic():
    return SimpleNamespace(beta=SimpleNamespace(messages=SimpleNamespace(create=create)))
