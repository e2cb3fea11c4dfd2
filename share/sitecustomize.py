"""Python loads this at start when Concorde runs it on a private copy of a project.

An editable install names the real project, so tests would import the real code and not the copy.
"""
import json
import os
import sys


def _lead_to_copy():
    here = os.path.dirname(__file__)
    with open(os.path.join(here, "paths.json"), "rb") as file:
        prefix, checkouts = json.loads(file.read().decode("utf-8"))

    def moved(path):
        real = os.path.realpath(path) + "/"
        is_projects = os.path.isabs(path) and any(real.startswith(top + "/") for top in checkouts)
        return prefix + real[:-1] if is_projects else path

    sys.path[:] = [moved(path) for path in sys.path if path != here]
    for name, finder in list(sys.modules.items()):
        if not name.startswith("__editable__"):
            continue
        for package, path in getattr(finder, "MAPPING", {}).items():
            finder.MAPPING[package] = moved(path)
        for paths in getattr(finder, "NAMESPACES", {}).values():
            paths[:] = map(moved, paths)

    # This file has taken the place of the installation's own.
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = ours


_lead_to_copy()
