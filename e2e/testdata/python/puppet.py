"""Lets the test play the model: what the model would be shown goes to one pipe, and its answers come from another."""
import json
import sys


def exchange(shown):
    print("\n" + json.dumps(shown), flush=True)
    return json.loads(sys.stdin.readline() or "null")
