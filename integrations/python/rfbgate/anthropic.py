"""The tools of a loop round Anthropic's Messages API."""
from __future__ import annotations

import asyncio
import base64
from dataclasses import dataclass
from typing import Any, Iterable, Mapping

from .client import Client, GateError, plain

_SECRET_TOOL = {
    "name": "type_secret",
    "description": "Have a secret typed, by its name, into the masked field that has the focus. You never see it.",
    "input_schema": {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
}
_MAX_INTENT = 2000


@dataclass(frozen=True)
class ToolResult:
    """Has the fields that Anthropic's reference loop reads."""

    output: str | None = None
    error: str | None = None
    base64_image: str | None = None
    system: str | None = None


class Tools:
    """The loop's whole tool set. It has no shell and no editor, since those would go round the gate."""

    def __init__(self, client: Client, *, version: str = "computer_20250124", secrets: bool = False) -> None:
        self._client, self._version, self._secrets = client, version, secrets

    def to_params(self) -> list[dict[str, Any]]:
        """Return the `tools` of a request."""
        status = self._client.status()
        computer = {"type": self._version, "name": "computer",
                    "display_width_px": status["width"], "display_height_px": status["height"]}
        return [computer, _SECRET_TOOL] if self._secrets else [computer]

    async def run(self, *, name: str, tool_input: Mapping[str, Any]) -> ToolResult:
        """Stand in for the reference loop's ToolCollection.run."""
        return await asyncio.to_thread(self._use, name, tool_input, None, None)

    def respond(self, content: Iterable[Any]) -> list[dict[str, Any]]:
        """Carry out the tool calls of a model's message, and return their tool_result blocks.

        The text before a call is its stated intent. Calls after a refused one are not made.
        """
        results: list[dict[str, Any]] = []
        intent = None
        for block in map(plain, content):
            if block["type"] == "text":
                intent = block["text"][-_MAX_INTENT:]
            elif block["type"] == "tool_use" and results and results[-1]["is_error"]:
                results.append(_block(block["id"], ToolResult(error="Not done, since the call before it failed.")))
            elif block["type"] == "tool_use":
                results.append(_block(block["id"], self._use(block["name"], block["input"], intent, block["id"])))
        return results

    def _use(self, name: str, given: Mapping[str, Any], intent: str | None, key: str | None) -> ToolResult:
        if name == "type_secret" and self._secrets:
            given = {"secret": given.get("name", "")}
        elif name != "computer":
            return ToolResult(error=f"There is no tool {name!r}. Only the desktop can be used.")
        try:
            reply = self._client.act(given, intent=intent, key=key, screenshot=True)
        except GateError as error:
            if error.status != 400:
                raise
            return ToolResult(error=str(error))
        if not reply.ok:
            return ToolResult(error=reply.message)
        return ToolResult(output=reply.message, base64_image=base64.b64encode(reply.screenshot or b"").decode() or None)


def _block(call: str, result: ToolResult) -> dict[str, Any]:
    content: list[dict[str, Any]] = [{"type": "text", "text": result.error or result.output}]
    if result.base64_image:
        source = {"type": "base64", "media_type": "image/png", "data": result.base64_image}
        content.append({"type": "image", "source": source})
    return {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": bool(result.error)}
