"""How long the randomised tests run, and on how many logs. With MIMIC_THOROUGH=1 they take their full sizes."""

import os


def size(quick, thorough):
    return thorough if os.environ.get("MIMIC_THOROUGH") else quick
