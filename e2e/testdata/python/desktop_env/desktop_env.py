"""Has the shape of OSWorld's DesktopEnv and of its server in the guest, on the desktop that it runs in."""
import email
import http.server
import json
import os
import subprocess
import threading
import time


class Server(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body, answer = self.rfile.read(int(self.headers["Content-Length"])), {}
        if self.path == "/setup/upload":
            form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
            path, content = (part.get_payload(decode=True) for part in form.get_payload())
            with open(path, "wb") as file:
                file.write(content)
        elif self.path == "/setup/launch":
            subprocess.Popen(json.loads(body)["command"], stdout=subprocess.DEVNULL)
        else:
            done = subprocess.run(json.loads(body)["command"], capture_output=True, text=True)
            answer = {"output": done.stdout, "error": done.stderr, "returncode": done.returncode}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Controller:
    def execute_python_command(self, command):
        subprocess.run(["python3", "-c", command], check=True)

    def execute_action(self, action):
        if action != "DONE":
            self.execute_python_command("pyautogui.click({x}, {y})".format(**action["parameters"]))

    def get_screenshot(self):
        return b"not from the gateway"


class DesktopEnv:
    def __init__(self, action_space):
        self.action_space, self.vm_ip, self.vnc_port = action_space, "127.0.0.1", int(os.environ["NOVNC_PORT"])

    def reset(self, task_config=None):
        server = http.server.ThreadingHTTPServer((self.vm_ip, 0), Server)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.server_port, self.controller = server.server_port, Controller()
        for stage in task_config["config"]:
            subprocess.run(stage["parameters"]["command"], check=True)
        return self._get_obs()

    def _get_obs(self):
        return {"screenshot": self.controller.get_screenshot()}

    def step(self, action, pause):
        if action == "DONE" or "action_type" in action and "command" not in action:
            self.controller.execute_action(action)
        else:
            self.controller.execute_python_command(action if isinstance(action, str) else action["command"])
        time.sleep(pause)
        return self._get_obs(), 0, action == "DONE", {}

    def evaluate(self):
        self.controller.execute_python_command("open('evaluated', 'w')")
        return 1.0

    def close(self):
        pass
