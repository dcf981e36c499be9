"""An OSWorld task and agent."""
import base64
from types import SimpleNamespace

from puppet import exchange

task = {"id": "ask-sales", "config": [
    {"type": "launch", "parameters": {"command": ["sh", "-c", "echo $ACCESSIBILITY_ENABLED >set-up"]}},
]}
agent = SimpleNamespace(
    predict=lambda observation: exchange({"last": base64.b64encode(observation["screenshot"]).decode()}) or "DONE")
