"""Installs and reaches the guest helper through OSWorld's command server, since the helper has no port of its own."""
from __future__ import annotations

import base64
import contextlib
import http.client
import json
import secrets
import socket
import threading
from pathlib import Path

from .client import GateError

# One argument of a command holds at most 128 KiB.
_CHUNK = 64 * 1024
_POLL_SECONDS = 20

# Runs in the guest, between the helper's socket and two named pipes that short commands write and read.
_RELAY = """
import os, select, socket, sys
helper = socket.socket(socket.AF_UNIX)
up, down = (os.open(path, os.O_RDWR) for path in sys.argv[2:])
try:
    helper.connect(sys.argv[1])
    while True:
        ready = select.select([helper, up], [], [])[0]
        if up in ready:
            helper.sendall(os.read(up, 65536))
        if helper in ready:
            data = helper.recv(65536)
            if not data:
                break
            os.write(down, data)
finally:
    for path in sys.argv[2:]:
        os.remove(path)
"""


class Guest:
    """One machine, from a reset to the next."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self._folder = f"/tmp/rfbgate-{secrets.token_hex(8)}"
        self._listener = socket.socket(socket.AF_UNIX)

    def install(self, helper: Path, switches: list[str]) -> None:
        """Start the helper, and switch accessibility on for the programs that the desktop starts from now on."""
        self._shell('mkdir -m 700 "$0"', self._folder)
        self._upload(helper.read_bytes(), f"{self._folder}/rfbgate-guest")
        # The command server is a system service, so it may not know the session's bus.
        session = 'export DBUS_SESSION_BUS_ADDRESS="${DBUS_SESSION_BUS_ADDRESS:-unix:path=/run/user/$(id -u)/bus}"; '
        # A desktop may lack either program; `rfbgate doctor` then names what shows no tree.
        self._shell(session + 'chmod 700 "$0/rfbgate-guest" && "$0/rfbgate-guest" switches >/dev/null || exit 1; '
                    'gsettings set org.gnome.desktop.interface toolkit-accessibility true; '
                    'dbus-update-activation-environment --systemd "$@"; true', self._folder, *switches)
        self._launch("sh", "-c", session + 'echo $$ >"$0/pid"; exec "$0/rfbgate-guest" --listen "unix:$0/socket"',
                     self._folder)

    def serve(self, path: str) -> None:
        """Offer the helper at a unix socket on this machine, until close."""
        self._listener.bind(path)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        # The machine is usually gone, or about to be.
        with contextlib.suppress(GateError):
            self._shell('kill "$(cat "$0/pid")"; rm -r "$0"', self._folder, timeout=2)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(self._listener.accept()[0],), daemon=True).start()

    def _carry(self, gateway: socket.socket) -> None:
        """Any failure ends the connection, upon which the gateway refuses input and connects again."""
        up, down = (f"{self._folder}/{secrets.token_hex(8)}" for _ in range(2))
        with gateway, contextlib.suppress(OSError, GateError):
            self._shell('test -S "$0/socket" && mkfifo "$@"', self._folder, up, down)
            self._launch("python3", "-c", _RELAY, f"{self._folder}/socket", up, down)
            threading.Thread(target=self._carry_down, args=(gateway, down), daemon=True).start()
            while True:
                # A line that is no message makes the helper hang up, which ends the relay.
                data = gateway.recv(_CHUNK)
                self._shell('test -p "$0" && printf %s "$1" | base64 -d >"$0"', up,
                            base64.b64encode(data or b"end\n").decode())
                if not data:
                    break

    def _carry_down(self, gateway: socket.socket, down: str) -> None:
        with contextlib.suppress(OSError, GateError):
            while gateway.fileno() >= 0:
                script = f'test -p "$0" && timeout {_POLL_SECONDS} dd if="$0" bs=64K count=1 status=none | base64'
                gateway.sendall(base64.b64decode(self._shell(script, down)))
        with contextlib.suppress(OSError):
            gateway.shutdown(socket.SHUT_RDWR)

    def _shell(self, script: str, *arguments: str, timeout: float = 3 * _POLL_SECONDS) -> str:
        result = json.loads(self._post("/setup/execute", _command("sh", "-c", script, *arguments), timeout=timeout))
        if result["returncode"] != 0:
            raise GateError(f"a command in the guest failed: {result['error'][:500]!r}")
        return result["output"]

    def _launch(self, *argv: str) -> None:
        self._post("/setup/launch", _command(*argv))

    def _upload(self, content: bytes, path: str) -> None:
        boundary = secrets.token_hex(16)
        part = f'--{boundary}\r\nContent-Disposition: form-data; name="file_'
        head = f'{part}path"\r\n\r\n{path}\r\n{part}data"; filename="rfbgate-guest"\r\n\r\n'
        self._post("/setup/upload", head.encode() + content + f"\r\n--{boundary}--\r\n".encode(),
                   f"multipart/form-data; boundary={boundary}")

    def _post(self, route: str, body: bytes, kind: str = "application/json", timeout: float = 120) -> bytes:
        connection = http.client.HTTPConnection(self._host, self._port, timeout=timeout)
        try:
            connection.request("POST", route, body, {"Content-Type": kind})
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise GateError(f"cannot reach OSWorld's server at {self._host}:{self._port}: {error}") from error
        finally:
            connection.close()
        if response.status != 200:
            raise GateError(f"OSWorld's server answered {route} with {response.status}: {content[:500]!r}")
        return content


def _command(*argv: str) -> bytes:
    return json.dumps({"command": argv, "shell": False}).encode()
