"""Written by `python -m tools.generate` from the steps and the methods. Do not edit."""
