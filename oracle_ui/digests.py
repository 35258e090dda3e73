import hashlib
import json


def digest(*inputs: object) -> str:
    """Return a short stand-in for some values, by which to tell later whether they have changed."""
    return hashlib.sha256(json.dumps(inputs, default=str, sort_keys=True).encode()).hexdigest()
