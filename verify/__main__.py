"""python -m verify NAME [ARGUMENT...] runs one check, and `all` runs every one in full."""

import runpy
import subprocess
import sys

# Each check is the module of its name. These are its arguments for the full sweep.
CHECKS = {
    "matrix": ["--all"],
    "figures": ["--write"],
    "figures_m4": [],
    "published": [],
    "explored": [],
    "growth": [],
    "objects": ["--all"],
    "meanings": [],
    "object_mutants": [],
    "kem_proofs": ["--all"],
    "kem_matrix": ["--all"],
    "traces": ["--all"],
    "kem_figures": [],
    "kem_figures_m4": [],
}


def main():
    name = sys.argv.pop(1) if sys.argv[1:] else None
    if name == "all":
        for check, arguments in CHECKS.items():
            print(f"== {check}", flush=True)
            if status := subprocess.call([sys.executable, "-m", "verify", check, *arguments]):
                sys.exit(status)
    elif name in CHECKS:
        runpy.run_module(f"verify.{name}", run_name="__main__", alter_sys=True)
    else:
        sys.exit(f"{__doc__}\nThe names are: {', '.join(CHECKS)}.")


if __name__ == "__main__":
    main()
