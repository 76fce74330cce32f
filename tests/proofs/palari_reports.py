"""Prints Palari's report on each file in a folder, by name. It is null where Palari crashes.

Usage: palari_reports.py FOLDER SUBJECT_ROOT. Its command would take a quarter of a second for each.
"""

import json
import sys
from pathlib import Path

from palari_company_os.pcaw_protocol import verify_pcaw_file


def report(path):
    try:
        return verify_pcaw_file(path, subject_root=sys.argv[2], statement_only=path.suffix == ".alone")
    except (TypeError, RecursionError):
        return None


json.dump({path.name: report(path) for path in Path(sys.argv[1]).iterdir()}, sys.stdout)
