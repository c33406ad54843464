# Shares of a predicted size that hold nine real fabrics in ten. The solver is built with them too.
# tests/validation/error_bar.py derives both, and docs/validation.md says from what.
scatter: 0.105
uncalibrated: 0.162
