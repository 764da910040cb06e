"""The C library beside a driver that it cannot use, played by a stand-in."""

import os
import subprocess

import pytest

DRIVER = """
#include <stdio.h>
int cuInit(unsigned flags) { puts("started"); return 803; }
int cuDriverGetVersion(int* version) { *version = 11040; return 0; }
int cuPointerGetAttributes(unsigned count, int* names, void** answers, unsigned long long at) {
    for (unsigned i = 0; i < count; ++i)
        *(unsigned*)answers[i] = names[i] == 2 ? MEMORY_TYPE : 0;
    return STATUS;
}
"""
CALLER = """
#include <dlfcn.h>
#include <stdio.h>
#include <warplens/warplens.h>
int main(void) {
    float image[4] = {1, 2, 3, 4}, centre[2] = {0, 0}, values[2] = {0, 0};
    warplens_tensor source = warplens_planar(image, WARPLENS_FLOAT32, 1, 1, 2, 2);
    warplens_tensor grid = warplens_interleaved(centre, WARPLENS_FLOAT32, 1, 1, 1, 2, 0);
    warplens_tensor output = warplens_planar(values, WARPLENS_FLOAT32, 1, 1, 1, 1);
    if (!dlopen("libcuda.so.1", RTLD_NOW))
        return 1;
    int status = warplens_grid_sample(&source, &grid, 0, 0, 0, &output, WARPLENS_AUTO, NULL);
    printf("%d %g\\n", status, values[0]);
    grid_sampler_cuda(image, centre, values + 1, 1, 1, 2, 2, 1, 1, 0, 0, 0, NULL);
    printf("%g\\n", values[1]);
}
"""


@pytest.fixture
def printed(root, tmp_path):
    def run(status, memory_type):
        libraries = root / "build/release/lib"
        for source, options in (
            (DRIVER, ["-shared", "-fPIC", "-olibcuda.so.1"]),
            (CALLER, [f"-I{root}/gpu/api/include", f"-L{libraries}", "-lwarplens", "-ldl"]),
        ):
            answers = [f"-DSTATUS={status}", f"-DMEMORY_TYPE={memory_type}"]
            command = ["cc", *answers, "-xc", "-", *options]
            subprocess.run(command, input=source, text=True, cwd=tmp_path, check=True)
        environment = os.environ | {"LD_LIBRARY_PATH": f"{tmp_path}:{libraries}"}
        return subprocess.check_output(tmp_path / "a.out", text=True, env=environment).splitlines()

    return run


@pytest.mark.parametrize("status", [0, 3], ids=["too old", "not started"])
def test_host_memory_is_served_and_the_cpu_does_not_start_cuda(printed, status):
    lines = printed(status, memory_type=0)
    assert (lines[0], lines[-1]) == ("0 2.5", "2.5")


def test_device_memory_is_never_read_as_the_hosts(printed, root):
    if b"cuPointerGetAttributes" not in (root / "build/release/lib/libwarplens.so").read_bytes():
        pytest.skip("this build has no CUDA")
    assert [line for line in printed(0, memory_type=2) if line != "started"] == ["3 0", "0"]
