"""Runs `warplens-cli dataset` in shards on a Dask cluster, and then merges them.

    python dask_export.py [--scheduler ADDRESS | --workers N] -- LABELS -o DIR [OPTION...]

Every worker must have warplens-cli, and see the labels, the images and DIR under the same paths.
"""

import argparse
import os
import subprocess
import sys

from dask.distributed import Client, as_completed

SHARDS_PER_WORKER = 4
BAD_INPUT = 2


def run(command: list[str], folder: str) -> tuple[int, str]:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as error:
        return BAD_INPUT, f"a worker cannot run {command[0]} in {folder}: {error.strerror}\n"
    return done.returncode, done.stdout + done.stderr


def export(client: Client, command: list[str], shards: int) -> int:
    def submit(*options: str) -> object:
        return client.submit(run, [*command, *options], os.getcwd(), pure=False)

    futures = [submit("--shard", f"{shard}/{shards}") for shard in range(shards)]
    complaints = set()
    for done, (_, (status, text)) in enumerate(as_completed(futures, with_results=True), 1):
        if status != 0 and text not in complaints:
            complaints.add(text)
            sys.stderr.write(text)
        print(f"{done} of {shards} shards have ended", file=sys.stderr)
    # The merge refuses if a shard stopped early, and reports the images that failed.
    status, text = client.gather(submit("--merge"))
    sys.stderr.write(text)
    return int(status)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a running cluster")
    where.add_argument("--workers", type=int, default=2, help="of a local cluster (default 2)")
    parser.add_argument("--shards", type=int, help=f"default: {SHARDS_PER_WORKER} for each worker")
    parser.add_argument("--program", default="warplens-cli", help="its path on the workers")
    parser.add_argument("dataset", nargs="+", help="the arguments of warplens-cli dataset")
    arguments = parser.parse_args()
    if min(arguments.workers, 1 if arguments.shards is None else arguments.shards) < 1:
        parser.error("there must be at least one worker and one shard")
    # One shard at a time on each worker, as a shard uses all its cores.
    local = {"n_workers": arguments.workers, "threads_per_worker": 1, "dashboard_address": None}
    with Client(arguments.scheduler) if arguments.scheduler else Client(**local) as client:
        client.wait_for_workers(1)
        shards = arguments.shards or SHARDS_PER_WORKER * len(client.nthreads())
        return export(client, [arguments.program, "dataset", *arguments.dataset], shards)


if __name__ == "__main__":
    sys.exit(main())
