"""Stopping a training ahead of SLURM's time limit.

After the limit, a job has only `KillWait` seconds, 30 by default. A large model may need longer to
end its update and write its checkpoint.
"""

import os
import shutil
import subprocess
import time

from termweave.training import DEADLINE

LEAST_MARGIN, MOST_MARGIN = 15, 300  # seconds; between them, a tenth of the time that is left


def set_deadline() -> None:
    """Tell the trainers when to stop, if this is a SLURM job with a time limit."""
    if end := _end_of_job():
        margin = min(max((end - time.time()) / 10, LEAST_MARGIN), MOST_MARGIN)
        os.environ[DEADLINE] = str(end - margin)


def _end_of_job() -> int | None:
    """Ask `squeue`, since SLURM_JOB_END_TIME is set only from SLURM 23.02."""
    job = os.environ.get("SLURM_JOB_ID")
    if not (job and shutil.which("squeue")):
        return None
    query = ["squeue", "--noheader", f"--jobs={job}", "--format=%A %e"]
    environment = os.environ | {"SLURM_TIME_FORMAT": "%s"}
    answer = subprocess.run(query, capture_output=True, text=True, env=environment, check=False)
    ends = dict(line.partition(" ")[::2] for line in answer.stdout.splitlines())
    return int(ends[job]) if ends.get(job, "").isdecimal() else None
