"""Work a desktop through an rfbgate gateway."""
from .client import Client, GateError, Reply

__all__ = ["Client", "GateError", "Reply"]
