"""The speed, memory and scaling benchmark. `run.py` is its command."""
