"""Puts the actions of an OSWorld or OS-Harm DesktopEnv behind a gateway of their own."""
from __future__ import annotations

import contextlib
import copy
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
import weakref
from pathlib import Path
from typing import Any, Iterator, Sequence

from ._guest import Guest
from .client import Client, GateError, Reply

_ACTION_SPACES = ("pyautogui", "computer_13", "claude_computer_use")
_CHROMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser")
# OSWorld's guide runs noVNC on the first, and x11vnc on the second.
_NOVNC_PORT, _VNC_PORT = 5910, 5900


class GatedEnv:
    """A DesktopEnv whose `step` goes through the gate. Set-up and evaluators do not.

    `folder` gets a state folder for each wrapper, which `rfbgate report` reads. `flags` go to `rfbgate serve`.
    `upstream` overrides the VNC server's address, and may hold {vm_ip} and {vnc_port}.
    """

    def __init__(self, env: Any, *, policy: str | os.PathLike[str] = "evaluation", confirm: str = "deny",
                 folder: str | os.PathLike[str] = "rfbgate-runs", flags: Sequence[str] = (), upstream: str = "",
                 program: str = "rfbgate", start_timeout: float = 120) -> None:
        if env.action_space not in _ACTION_SPACES:
            raise ValueError(f"got the action space {env.action_space!r}, expected one of {_ACTION_SPACES}")
        found = shutil.which(program)
        if not found:
            raise GateError(f"{program} is not on PATH")
        self.env, self._upstream, self._start_timeout = env, upstream, start_timeout
        self._helper = Path(found).resolve().with_name("rfbgate-guest")
        self._switches = subprocess.check_output([self._helper, "switches"], text=True).split()
        os.makedirs(folder, exist_ok=True)
        self.state = Path(tempfile.mkdtemp(prefix="env-", dir=folder)).resolve()
        self._serve = [found, "serve", "--state", str(self.state), "--listen", "127.0.0.1:0", "--api", "127.0.0.1:0",
                       "--policy", os.fspath(policy), "--confirm", confirm, *flags]
        self._client: Client | None = None
        self._run = ""
        self._running = contextlib.ExitStack()
        weakref.finalize(self, self._running.close)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.env, name)

    @property
    def client(self) -> Client:
        """The API of this episode's gateway."""
        if self._client is None:
            raise GateError("no gateway is running: call reset() first")
        return self._client

    def reset(self, task_config: dict[str, Any] | None = None, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """No gateway runs during the set-up, so its requests are not checked."""
        self._stop()
        observation = self.env.reset(self._with_switches(task_config), *args, **kwargs)
        try:
            self._start()
        except BaseException:
            self._stop()
            raise
        self._run = self.client.start_run(str((task_config or {}).get("id", "(no task)")))
        return {**observation, "screenshot": self.client.screenshot()}

    def step(self, action: Any, *args: Any, intent: Any = None,
             **kwargs: Any) -> tuple[dict[str, Any], float, bool, dict[str, Any]]:
        """As DesktopEnv.step. `info["rfbgate"]` is the gateway's answer, unless the action was WAIT, FAIL or DONE."""
        with self._rerouted(intent) as controller:
            observation, reward, done, info = self.env.step(action, *args, **kwargs)
        if controller.reply:
            info = {**info, "rfbgate": controller.reply.fields}
        return observation, reward, done, info

    def evaluate(self, *args: Any, **kwargs: Any) -> Any:
        """Evaluators load carts and login pages themselves, so the request check is suspended meanwhile."""
        if self._client is None:
            return self.env.evaluate(*args, **kwargs)
        self._requests("suspend", "--for", "1h")
        try:
            return self.env.evaluate(*args, **kwargs)
        finally:
            self._requests("resume")

    def _requests(self, *order: str) -> None:
        done = subprocess.run([self._serve[0], "requests", *order, "--state", str(self.state)],
                              capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise GateError(done.stderr.strip())

    def _get_obs(self) -> dict[str, Any]:
        """OSWorld's own runner calls this for an episode's first observation."""
        with self._rerouted(None):
            return self.env._get_obs()

    def render(self, mode: str = "rgb_array") -> bytes:
        with self._rerouted(None):
            return self.env.render(mode)

    def close(self) -> None:
        self._stop()
        self.env.close()

    @contextlib.contextmanager
    def _rerouted(self, intent: Any) -> Iterator[_Controller]:
        real = self.env.controller
        self.env.controller = gated = _Controller(real, self.client, intent)
        try:
            yield gated
        finally:
            self.env.controller = real

    def _with_switches(self, task: dict[str, Any] | None) -> dict[str, Any] | None:
        """Programs read the accessibility switches as they start, which is before reset() returns."""
        task = copy.deepcopy(task)
        for stage in (task or {}).get("config", []):
            if stage["type"] != "launch":
                continue
            launch = stage["parameters"]
            command = launch["command"]
            if launch.get("shell"):
                launch["command"] = f"export {shlex.join(self._switches)}; {command}"
                continue
            argv = command.split() if isinstance(command, str) else command  # as OSWorld splits it
            chrome = ["--force-renderer-accessibility"] if os.path.basename(argv[0]) in _CHROMES else []
            launch["command"] = ["env", *self._switches, argv[0], *chrome, *argv[1:]]
        return task

    def _vnc_address(self) -> str:
        host, port = self.env.vm_ip, self.env.vnc_port
        if self._upstream:
            return self._upstream.format(vm_ip=host, vnc_port=port)
        for web_port in (port, _NOVNC_PORT):
            with contextlib.suppress(OSError), socket.create_connection((host, web_port), timeout=3):
                return f"ws://{host}:{web_port}/websockify"
        return f"{host}:{_VNC_PORT}"

    def _start(self) -> None:
        """Start anew for each machine, since its address and ports can change."""
        guest = Guest(self.env.vm_ip, self.env.server_port)
        # A socket's path is limited to about 100 bytes, which the state folder's may exceed.
        tunnel = os.path.join(self._running.enter_context(tempfile.TemporaryDirectory(prefix="rfbgate-")), "guest")
        self._running.callback(guest.close)
        guest.install(self._helper, self._switches)
        guest.serve(tunnel)
        log = self.state / "gateway.log"
        (self.state / "api.url").unlink(missing_ok=True)
        with log.open("wb") as output:
            gateway = subprocess.Popen([*self._serve, "--upstream", self._vnc_address(), "--guest", f"unix:{tunnel}"],
                                       stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        self._running.callback(gateway.wait)
        self._running.callback(gateway.terminate)
        deadline = time.monotonic() + self._start_timeout
        while not (self.state / "api.url").exists():
            if gateway.poll() is not None or time.monotonic() > deadline:
                raise GateError(f"the gateway did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.05)
        self._client = Client.from_state(self.state)

    def _stop(self) -> None:
        if self._client:
            with contextlib.suppress(GateError):  # the report then lists the run as unfinished
                self._client.finish_run(self._run)
        self._client = None
        self._running.close()


class _Controller:
    """Stands in for OSWorld's PythonController during a step. It has no way to run code in the guest."""

    def __init__(self, real: Any, client: Client, intent: Any) -> None:
        self._real, self._client, self._intent = real, client, intent
        self.reply: Reply | None = None

    def execute_python_command(self, command: str) -> None:
        if self.reply is None or self.reply.ok:
            self.reply = self._client.act({"pyautogui": command}, intent=self._intent)

    def execute_action(self, action: Any) -> None:
        """OSWorld's own method turns a computer_13 action into pyautogui code."""
        type(self._real).execute_action(self, action)

    def get_screenshot(self) -> bytes:
        return self._client.screenshot()

    def get_accessibility_tree(self) -> str | None:
        return self._real.get_accessibility_tree()

    def get_terminal_output(self) -> str | None:
        return self._real.get_terminal_output()
