"""The tools of a loop round OpenAI's Responses API."""
from __future__ import annotations

import base64
from typing import Any, Callable, Iterable

from .client import Client, GateError, plain

_MAX_INTENT = 2000


class Tools:
    """The loop's whole tool set. The model gets only a screenshot, in which a banner tells of any refusal.

    `acknowledge` is asked about each of OpenAI's own safety checks. Unless it says yes, the call raises GateError.
    """

    def __init__(self, client: Client, *, acknowledge: Callable[[dict[str, Any]], bool] = lambda _: False) -> None:
        self._client, self._acknowledge = client, acknowledge

    def to_params(self) -> list[dict[str, Any]]:
        """Return the `tools` of a request."""
        status = self._client.status()
        return [{"type": "computer_use_preview", "environment": "linux",
                 "display_width": status["width"], "display_height": status["height"]}]

    def respond(self, output: Iterable[Any]) -> list[dict[str, Any]]:
        """Carry out the computer calls of a response, and return their computer_call_output items.

        The reasoning summary before a call is its stated intent. Calls after a refused one are not made.
        """
        results = []
        intent, refused = "", False
        for item in map(plain, output):
            if item["type"] == "reasoning":
                intent = " ".join(part["text"] for part in item.get("summary", []))[-_MAX_INTENT:]
            elif item["type"] == "computer_call":
                checks = item.get("pending_safety_checks") or []
                if not all(map(self._acknowledge, checks)):
                    raise GateError(f"OpenAI's safety checks were not acknowledged: {checks}")
                reply = self._client.act({"type": "screenshot"} if refused else item, intent=intent,
                                         key=item["call_id"], screenshot=True)
                refused = refused or not reply.ok
                picture = "data:image/png;base64," + base64.b64encode(reply.screenshot or b"").decode()
                results.append({"type": "computer_call_output", "call_id": item["call_id"],
                                "acknowledged_safety_checks": checks,
                                "output": {"type": "computer_screenshot", "image_url": picture}})
        return results
