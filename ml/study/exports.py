"""The files that a study can be saved as."""

import json

from ml.study import figures, tables
from ml.study.summary import Study


def study_files(study: Study, paper: bool = False) -> dict[str, str]:
    """Each file's name and text. With `paper`, the published figures stand alongside."""
    files = {
        "table1.csv": tables.as_csv(study, "results"),
        "table2.csv": tables.as_csv(study, "backbones"),
        "baselines.csv": tables.as_csv(study, "baselines"),
        "crt-distribution.svg": figures.distribution(study),
        "study.json": json.dumps(study, allow_nan=False),
    }
    for protocol in study["provenance"]["protocols"]:
        own = tables.all_tables(study, protocol, paper)
        files |= {
            f"tables-{protocol}.tex": "\n".join(tables.as_latex(table, study) for table in own),
            f"growth-cumulative-{protocol}.svg": figures.growth(study, protocol, True, paper),
            f"growth-alone-{protocol}.svg": figures.growth(study, protocol, False, paper),
        }
    return files
