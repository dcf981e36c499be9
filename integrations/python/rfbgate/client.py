"""The gateway's HTTP API."""
from __future__ import annotations

import base64
import http.client
import json
import os
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Mapping

# Above the longest that one call can take: two minutes of waits, and a postcondition.
_TIMEOUT = 600.0


class GateError(Exception):
    """The gateway could not be reached, or did not understand. A refusal is no error."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Reply:
    """What was hit and what was decided. `fields` is the whole answer."""

    relayed: bool
    decision: str
    tier: int
    target: dict[str, str]
    reason: str
    message: str
    fields: dict[str, Any] = field(repr=False)
    screenshot: bytes | None = field(repr=False)

    @property
    def ok(self) -> bool:
        """Whether it was relayed, and any postcondition held."""
        return self.relayed and self.fields.get("check", {}).get("held", True)


def plain(value: Any) -> dict[str, Any]:
    """Return a mapping, or one of the vendors' SDK objects, as JSON data."""
    return dict(value) if isinstance(value, Mapping) else value.model_dump(mode="json", exclude_none=True)


class Client:
    """One desktop. With `size`, screenshots are scaled down to fit it, and coordinates are theirs."""

    def __init__(self, url: str, token: str, *, desktop: str = "default", size: tuple[int, int] | None = None) -> None:
        self._url = urllib.parse.urlsplit(url)
        if self._url.scheme not in ("http", "https"):
            raise ValueError(f"got the URL {url!r}, expected one such as http://127.0.0.1:8000")
        self._token = token.strip()
        self._base = f"{self._url.path.rstrip('/')}/v1/desktops/{_quote(desktop)}"
        self._query = {"size": f"{size[0]}x{size[1]}"} if size else {}

    @classmethod
    def from_state(cls, state: str | os.PathLike[str], *, size: tuple[int, int] | None = None) -> Client:
        """Connect to the gateway that is running on a state folder."""
        try:
            url, token = (Path(state, name).read_text("utf-8-sig").strip() for name in ("api.url", "api.token"))
        except FileNotFoundError as error:
            raise GateError(f"no gateway with --api is running in {state}") from error
        return cls(url, token, size=size)

    def act(self, action: Any, *, intent: str | Mapping[str, Any] | None = None,
            expect: Mapping[str, Any] | None = None, dry_run: bool = False, screenshot: bool = False,
            key: str | None = None) -> Reply:
        """Do one action, in Anthropic's or OpenAI's form, and wait for the decision, however long a person takes.

        A call that repeats `key` gets the first one's answer, and does nothing.
        """
        options = {"intent": intent, "expect": expect, "dry_run": dry_run, "screenshot": screenshot,
                   "idempotency_key": key}
        fields = self._json("POST", "/actions", {**plain(action), **{name: it for name, it in options.items() if it}})
        picture = base64.b64decode(fields.pop("screenshot", "")) or None
        waited = False
        while fields.get("outcome") == "pending":
            fields, waited = self._json("GET", f"/actions/{_quote(fields['id'])}"), True
        if waited and picture:
            picture = self.screenshot(settle=True)
        return Reply(fields["relayed"], fields["decision"], fields["tier"], fields["target"], fields["reason"],
                     fields["message"], fields, picture)

    def screenshot(self, *, settle: bool = False) -> bytes:
        """Return the screen as a PNG file. With `settle`, first wait until it is still."""
        return self._send("GET", "/screenshot", query={"settle": "true"} if settle else {})

    def status(self) -> dict[str, Any]:
        """Return the desktop's state, the screenshot's width and height, and the last relayed action."""
        return self._json("GET", "")

    def brief(self) -> str:
        """Return every prohibition of the role, for a system prompt."""
        return self._send("GET", "/brief").decode()

    def start_run(self, label: str, *, expect: Mapping[str, Any] | None = None) -> str:
        """Group the actions that follow under a task, and return the run's id."""
        return self._json("POST", "/runs", {"label": label, "expect": expect})["id"]

    def label_run(self, run: str, label: str) -> None:
        self._json("POST", f"/runs/{_quote(run)}/label", {"label": label})

    def finish_run(self, run: str, *, expect: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Close a run. Its "status" is "completed" only if it had postconditions and they held."""
        return self._json("POST", f"/runs/{_quote(run)}/finish", {"expect": expect})

    def _json(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return json.loads(self._send(method, path, body))

    def _send(self, method: str, path: str, body: Mapping[str, Any] | None = None,
              query: Mapping[str, str] | None = None) -> bytes:
        # http.client follows no redirect and uses no proxy, either of which would get the token.
        connect = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        connection = connect(self._url.netloc, timeout=_TIMEOUT)
        try:
            connection.request(method, f"{self._base}{path}?{urllib.parse.urlencode({**self._query, **(query or {})})}",
                               None if body is None else json.dumps(body),
                               {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"})
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise GateError(f"cannot reach the gateway at {self._url.netloc}: {error}") from error
        finally:
            connection.close()
        if response.status not in (200, 202):
            is_ours = response.headers.get_content_type() == "application/json"
            raise GateError(json.loads(content)["error"] if is_ours else response.reason, response.status)
        return content


def _quote(name: str) -> str:
    return urllib.parse.quote(name, safe="")
