"""Stands in for OpenAI's SDK."""
from types import SimpleNamespace

from puppet import exchange


def create(*, input, tools, instructions, previous_response_id, **_):
    answer = exchange({"tools": tools, "system": instructions, "last": input})
    turn = (previous_response_id or 0) + 1
    call = {"type": "computer_call", "id": f"cu_{turn}", "call_id": f"call_{turn}", "status": "completed",
            "pending_safety_checks": [], "action": answer}
    return SimpleNamespace(id=turn, output=[call] if answer else [])


def OpenAI():
    return SimpleNamespace(responses=SimpleNamespace(create=create))
