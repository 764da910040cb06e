"""The corpus was written apart from the audit: correct kernels, and bugs planted in them."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from auditing import CORPUS, audit_corpus_file

FILES = {
    f"{kernel['file']}:{bug['name'] if bug else 'correct'}": (kernel, bug)
    for kernel in CORPUS
    for bug in [None, *kernel.get("bug", [])]
}
# Where there is a GPU and nvcc, the same causes must come from there.
PLACE = os.environ.get("WARPLENS_AUDIT_RUNS_ON")


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        yield {
            name: pool.submit(audit_corpus_file, kernel, bug, tmp_path_factory.mktemp("kernel"))
            for name, (kernel, bug) in FILES.items()
        }


@pytest.mark.parametrize("name", FILES)
def test_each_bug_gets_its_cause_alone_and_no_correct_kernel_is_accused(name, reports):
    kernel, bug = FILES[name]
    report = reports[name].result()
    assert report["causes"] == ([bug["cause"]] if bug else []), report
    assert report["passed"] == (bug is None)
    assert report["ran_on"] == (PLACE or report["ran_on"])
    for finding in report["findings"]:
        assert finding["code"]
        assert finding["file"].endswith(kernel["file"])
