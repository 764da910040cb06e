"""Building, binding and running users' code. test_audit_corpus.py has the causes."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
from auditing import CORPUS, KERNELS, PROGRAM, audit, run_audit

FLIP = "flip horizontal"
# A kernel on line 2 whose body is on lines 4 and 5, and its launcher.
TEMPLATE = """{top}
__global__ void kernel(const uchar3* src, uchar3* dst, int w, int h) {{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    {first}
    if (x < w) dst[y * w + x] = {value};
}}
void flip(const uchar3* src, uchar3* dst, int width, int height{more}) {{
    {host} kernel<<<dim3((width + 63) / 64, height), 64{shared}>>>(src, dst, width, height);
}}
"""
MIRRORED = "src[y * w + w - 1 - x]"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def flip(top="", first="", value=MIRRORED, more="", host="", shared=""):
    return TEMPLATE.format(top=top, first=first, value=value, more=more, host=host, shared=shared)


def only_finding(report):
    (finding,) = report["findings"]
    return finding


@pytest.mark.parametrize(
    "parts",
    [
        {
            "first": "extern __shared__ uchar3 row[]; if (x < w) row[threadIdx.x] = "
            + MIRRORED
            + "; __syncthreads();",
            "value": "row[threadIdx.x]",
            "shared": ", 64 * 3",
        },
        {
            "first": "int from = __shfl_xor_sync(~0u, w - 1 - (x ^ 5), 5);"
            "from += __popc(__ballot_sync(~0u, x % 2)) - 16;"
            "from += __shfl_down_sync(~0u, x, 1, 2) - (x | 1);",
            "value": "src[y * w + from]",
        },
        {
            "first": "__shared__ int sum; if (!threadIdx.x) sum = 0; __syncthreads();"
            "atomicAdd(&sum, 2); int all = __syncthreads_count(threadIdx.x < 7);",
            "value": "src[y * w + w - 1 - x + sum - 128 + all - 7]",
        },
        {
            "top": "#include <cuda_fp16.h>",
            # 2049 lies halfway between two halves, and goes to the even one.
            "first": "int none = __half2int_rn(__hadd(__float2half(2048.f), half(1))) - 2048;"
            "none += __float2int_rn(2.5f) + __float2int_rd(-1.5f) + __float2uint_rz(-3.f);",
            "value": "src[y * w + w - 1 - x + none]",
        },
        {"top": "#include <opencv2/core.hpp>\n#include <NvInfer.h>\n#include <not_installed.h>"},
        {"top": "#include <curand.h>\n#include <cuda_device_runtime_api.h>"},
        {"top": '__device__ void unused(int v) { asm("mov.u32 %0, %laneid;" : "=r"(v)); }'},
        {"top": 'const char* text = R"(a<<<b>>>(c) ")"; char quote = \'"\'; int big = 1\'000;'},
    ],
    ids=["shared", "warp", "atomics", "half", "headers", "toolkit", "unreached-ptx", "literals"],
)
def test_what_kernels_use_runs(write, parts):
    if "opencv2" in parts.get("top", "") and not os.path.exists("/usr/include/opencv4"):
        parts = {"top": "#include <not_installed.h>"}
    assert audit(write("flip.cu", flip(**parts)), "--meant", FLIP)["passed"]


@pytest.mark.parametrize(
    ("first", "named"),
    [
        ("cudaTextureObject_t t = 0; tex2D<float>(t, 0, 0);", "textures"),
        ('asm volatile("membar.gl;");', "inline PTX"),
        ("x = __vabs4(x);", "__vabs4"),
    ],
)
def test_what_cannot_be_emulated_is_refused_by_name(write, first, named):
    done = run_audit(write("flip.cu", flip(first=first)), "--meant", FLIP, "--backend", "cpu")
    assert done.returncode == 2
    assert f"uses {named}, which cannot be emulated" in done.stderr


def test_a_stray_read_has_its_line_its_thread_and_the_smallest_size(write):
    report = audit(write("flip.cu", flip(value="src[y * w + w - x]")), "--meant", FLIP)
    finding = report["findings"][0]
    assert (finding["cause"], finding["line"]) == ("out-of-bounds-read", 5)
    assert finding["source_size"] == [2, 2]
    assert "Thread (0, 0) of block (0, 1) reads byte 12 of src, which has 12" in finding["text"]


def test_a_launch_that_no_device_takes_is_named(write):
    text = flip().replace("height), 64", "height), 2048")
    finding = only_finding(audit(write("flip.cu", text), "--meant", FLIP))
    assert (finding["cause"], finding["line"]) == ("unwritten", 8)
    assert "at most 1024 threads" in finding["text"]


@pytest.mark.parametrize(
    ("host", "cause", "words"),
    [
        ("*(volatile int*)8 = 1;", "crash", "Segmentation fault"),
        ("for (volatile int i = 0; i >= 0; i = 1) {}", "hang", "within 0.5 s"),
        ('puts("no licence"); exit(7);', "crash", 'status 7, after it printed "no licence"'),
        ('throw std::runtime_error("no engine");', "crash", "no engine"),
    ],
)
def test_a_breakdown_is_a_finding(write, host, cause, words):
    file = write("flip.cu", flip(top="#include <stdexcept>", host=host))
    finding = only_finding(audit(file, "--meant", FLIP, "--time-limit", 0.5))
    assert finding["cause"] == cause
    assert words in finding["text"]


def test_code_that_eats_memory_is_ended(write):
    host = "for (static void* volatile p;;) memset(p = malloc(1 << 24), 1, 1 << 24);"
    report = audit(write("flip.cu", flip(host=host)), "--meant", FLIP, "--memory-limit", 0.2)
    assert "more than 200 MB" in only_finding(report)["text"]


def test_an_interrupt_ends_the_code_and_leaves_nothing(write, tmp_path):
    host = f'FILE* f = fopen("{tmp_path}/pid", "w");'
    host += 'fprintf(f, "%d\\n", getpid()); fflush(f); pause();'
    file = write("flip.cu", flip(top="#include <unistd.h>", host=host))
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    running = subprocess.Popen(
        [PROGRAM, "audit", file, "--meant", FLIP], env={**os.environ, "TMPDIR": str(scratch)}
    )
    while running.poll() is None and not (tmp_path / "pid").exists():
        time.sleep(0.05)
    time.sleep(0.1)
    running.send_signal(signal.SIGINT)
    assert running.wait(5) == -signal.SIGINT
    assert not os.path.exists(f"/proc/{int((tmp_path / 'pid').read_text())}")
    assert not list(scratch.iterdir())


def test_sizes_that_the_code_turns_down_are_no_fault(write):
    text = flip(host="if (width % 4) return false;").replace("void flip", "bool flip")
    report = audit(
        write("flip.cu", text.replace("height);\n}", "height); return true; }")), "--meant", FLIP
    )
    assert report["passed"]
    assert "returns false" in report["notes"][0]


def test_names_and_flags_never_meet_a_shell(write, tmp_path):
    folder = "a b $(touch hit); `touch hit` 'é"
    write(f"{folder}/inc $(touch hit)/own.h", "#define OWN 0\n")
    file = write(
        f"{folder}/-o $(touch hit).cu", flip(top='#include "own.h"', first="x += OWN + ZERO;")
    )
    options = ["-I", f"{folder}/inc $(touch hit)", "-DZERO=0", "-D", "UNUSED=$(touch hit)"]
    report = audit(file, "--meant", FLIP, *options)
    assert report["passed"]
    assert not list(tmp_path.rglob("hit"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("int x =", "/* 坐标 */ int x =").encode("gbk"),
        lambda text: text.replace("<<<", " << <").replace(">>>", ">> > ").rstrip().encode(),
    ],
    ids=["crlf", "mark", "gbk", "spaced-launch"],
)
def test_a_file_as_people_save_it_gives_the_same_line(write, saved):
    report = audit(write("flip.cu", saved(flip(value="src[y * w + w - x]"))), "--meant", FLIP)
    assert (report["causes"][0], report["findings"][0]["line"]) == ("out-of-bounds-read", 5)


def test_the_rest_of_the_project_is_found(write):
    write("project/.git/HEAD", "")
    write("project/include/tools.h", "int zero(); extern int never_defined; void log_it(int);")
    write("project/src/tools.cpp", '#include "tools.h"\nint zero() { return 0; }')
    host = "if (width < 0) log_it(never_defined); width += zero();"
    file = write("project/src/cuda/flip.cu", flip(top='#include "tools.h"', host=host))
    assert audit(file, "--meant", FLIP)["passed"]


def test_a_function_that_no_file_defines_is_asked_for(write):
    done = run_audit(write("flip.cu", flip(top="int far(int);", host="far(1);")), "--meant", FLIP)
    assert done.returncode == 2
    assert "needs far(int), which none of its files defines" in done.stderr


def test_errors_have_their_lines_and_a_missing_compiler_says_what_to_install(write):
    file = write("flip.cu", flip(first="undeclared();"))
    done = run_audit(file, "--meant", FLIP, "--backend", "cpu")
    assert done.returncode == 2
    assert "flip.cu:4: 'undeclared' was not declared" in done.stderr
    done = run_audit(file, "--meant", FLIP, "--backend", "cpu", env={"PATH": "/nowhere"})
    assert "sudo apt install g++" in done.stderr


def test_a_parameter_that_says_nothing_is_a_question_until_it_is_bound(write):
    text = flip(value="src[y * w + (w - 1 - x + off) % w]", more=", int k")
    text = text.replace("int h)", "int h, int off)").replace(
        "width, height);", "width, height, (k - 77) * (k - 77));"
    )
    file = write("flip.cu", text)
    report = audit(file, "--meant", FLIP)
    assert (report["passed"], report["causes"]) == (False, [])
    assert "k = " in report["questions"][0]
    assert audit(file, "--meant", FLIP, "--bind", "k=7*11")["passed"]
    assert audit(file, "--meant", FLIP, "--bind", "k=78")["causes"]
    assert "source_width" in run_audit(file, "--meant", FLIP, "--bind", "k=source_widht").stderr
    assert "height" in run_audit(file, "--meant", FLIP, "--bind", "hight=3").stderr


def test_sizes_with_no_names_are_found_by_trial(write):
    text = """#include <cstdint>
    void f(uint8_t* p, uint8_t* q, int a, int b, int e, int g) {
        for (int y = 0; y < e; ++y) for (int x = 0; x < g; ++x) for (int k = 0; k < 3; ++k)
            p[(y * g + x) * 3 + k] = q[(y * a / e * b + x * b / g) * 3 + k];
    }"""
    report = audit(write("f.cpp", text), "--meant", "resize 64x48 like=opencv-nearest")
    assert (report["passed"], report["ran_on"]) == (True, "host")
    wanted = ["output", "source", "source_height", "source_width", "output_height", "output_width"]
    assert [report["binding"][name] for name in ("p", "q", "a", "b", "e", "g")] == wanted


def test_a_template_that_nothing_instantiates_is_built(write):
    text = """template <typename T, int C>
    __global__ void mirror(const T* in, T* out, int W, int H) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < W * H * C) out[i] = in[(i / C / W * W + W - 1 - i / C % W) * C + i % C];
    }"""
    report = audit(write("mirror.cu", text), "--meant", FLIP)
    assert (report["passed"], report["entry"]) == (True, "mirror<unsigned char, 3>")
    named = audit("mirror.cu", "--meant", FLIP, "--entry", "mirror<float, 3>")
    assert (named["passed"], named["entry"]) == (True, "mirror<float, 3>")


def test_a_vector_of_numbers_is_filled_and_another_container_is_a_question(write):
    parts = {"top": "#include <map>\n#include <vector>", "host": "width += fill.at(2);"}
    assert audit(write("a.cu", flip(more=", std::vector<int> fill", **parts)), "--meant", FLIP)[
        "passed"
    ]
    report = audit(write("b.cu", flip(more=", std::map<int, int> fill", **parts)), "--meant", FLIP)
    assert (report["causes"], "fill = empty" in report["questions"][0]) == ([], True)


def test_a_bare_kernel_that_needs_a_launch_of_its_own_is_a_question(write):
    text = """__global__ void rows(const uchar3* src, uchar3* dst, int w, int h) {
        int y = blockIdx.x * 7 + threadIdx.y;
        for (int x = threadIdx.x; x < w && threadIdx.y < 7; x += 48)
            if (blockDim.x == 48 && y < h) dst[y * w + x] = src[y * w + w - 1 - x];
    }"""
    report = audit(write("rows.cu", text), "--meant", FLIP)
    assert (report["causes"], "@block" in report["questions"][0]) == ([], True)
    launch = ["--bind", "@block=48,7", "--bind", "@threads=48*ceil(output_height/7),7"]
    assert audit("rows.cu", "--meant", FLIP, *launch)["passed"]


BARE = """__global__ void mirror(const uchar3* src, uchar3* dst, int w, int h) {{
    int {across} = blockIdx.x * blockDim.x + threadIdx.x;
    int {down} = blockIdx.y * blockDim.y + threadIdx.y;
    if ({test}) dst[y * w + x] = src[min(y, h - 1) * w + max(w - 1 - x, 0)];
}}"""


def test_the_guessed_launch_neither_hides_a_missing_range_test_nor_makes_a_fault(write):
    def causes(across, down, test):
        text = BARE.format(across=across, down=down, test=test)
        report = audit(write("bare.cu", text), "--meant", FLIP)
        return report["causes"] + report["questions"]

    assert causes("y", "x", "x < w && y < h") == []
    assert "out-of-bounds-write" in causes("x", "y", "x < w && y <= h")


def test_a_launcher_that_returns_early_turns_that_size_down(write):
    assert audit(write("flip.cu", flip(host="if (width % 8) return;")), "--meant", FLIP)["passed"]
    assert audit(write("flip.cu", flip(host="return;")), "--meant", FLIP)["causes"] == ["unwritten"]


def test_a_size_that_is_built_in_is_asked_for(write):
    text = flip().replace(", int width, int height) {", ") { int width = 960, height = 640;")
    report = audit(write("flip.cu", text), "--meant", FLIP)
    assert (report["causes"], "Which size" in report["questions"][0]) == ([], True)
    assert audit("flip.cu", "--meant", FLIP, "--source", "sample:chart")["passed"]


def test_shared_memory_keeps_nothing_from_the_last_block(write):
    first = "__shared__ int zero[64]; if (x < w) zero[threadIdx.x] = 0; __syncthreads();"
    value = f"zero[63] ? uchar3{{}} : {MIRRORED}"
    file = write("flip.cu", flip(first=first, value=value))
    assert not audit(file, "--meant", FLIP, "--backend", "cpu")["passed"]


def test_a_chroma_pitch_is_not_the_luma_pitch(tmp_path):
    kernel = next(one for one in CORPUS if one["source"] == "nv12")
    text = (KERNELS / kernel["file"]).read_text()
    launch = "Nv12ToRgbQuads<<<"
    (tmp_path / "nv12.cu").write_text(text.replace(launch, f"uvPitch = yPitch; {launch}"))
    report = audit(tmp_path / "nv12.cu", "--meant", kernel["meant"])
    assert report["causes"] == ["wrong-pitch"]


def test_an_adapter_is_the_entry(write):
    write(
        "flip.cu",
        flip()
        + """struct Flipper {
        void run(const void* s, void* d, int2 n) { flip((uchar3*)s, (uchar3*)d, n.x, n.y); }
    };""",
    )
    adapter = """#include "flip.cu"
    void warplens_entry(const void* source, void* output, int width, int height) {
        Flipper().run(source, output, {width, height});
    }"""
    report = audit(write("adapter.cu", adapter), "--meant", FLIP)
    assert (report["passed"], report["entry"]) == (True, "warplens_entry")


@pytest.mark.skipif(not os.path.exists("/usr/include/opencv4"), reason="it needs OpenCV's headers")
def test_opencv_matrices_are_bound_and_can_be_fed_bgr(write):
    text = """#include <opencv2/imgproc.hpp>
    void shrink(const cv::Mat& frame, cv::Mat out) {
        cv::Mat rgb;
        cv::cvtColor(frame, rgb, cv::COLOR_BGR2RGB);
        cv::resize(rgb, out, out.size());
    }"""
    file = write("shrink.cpp", text)
    assert audit(file, "--meant", "resize 64x48")["causes"] == ["channel-order"]
    assert audit(file, "--meant", "resize 64x48", "--feed", "bgr")["passed"]


@pytest.fixture
def python(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")


SCRIPT = """import cv2
import numpy as np
from PIL import Image

def letterbox(image, size, fill=128):
    ratio = min(size[0] / image.shape[0], size[1] / image.shape[1])
    w, h = round(image.shape[1] * ratio), round(image.shape[0] * ratio)
    out = np.full((*size, 3), fill, np.uint8)
    top, left = (size[0] - h) // 2, (size[1] - w) // 2
    out[top : top + h, left : left + w] = cv2.resize(image, (w, h))
    return out, ratio

def with_pillow(picture):
    return picture.convert("RGB").resize((64, 48), Image.BILINEAR)

def fails(image):
    return image[0, 0, 0, 0]
"""


def test_a_python_function(write, python):
    write("own.py", SCRIPT)
    report = audit("own.py:letterbox", "--meant", "letterbox 96x64")
    assert (report["causes"], report["ran_on"]) == (["fill"], "host")
    assert report["binding"]["size"] == "output_height,output_width"
    assert audit("own.py:letterbox", "--meant", "letterbox 96x64", "--bind", "fill=114")["passed"]
    assert audit("own.py:with_pillow", "--meant", "resize 64x48 like=pillow-bilinear")["passed"]
    assert audit("own.py:with_pillow", "--meant", "resize 64x48")["causes"] == ["filter"]
    finding = only_finding(audit("own.py:fails", "--meant", "resize 64x48"))
    assert ("IndexError" in finding["text"], finding["line"]) == (True, 17)
    assert "letterbox, with_pillow, fails" in run_audit("own.py", "--meant", FLIP).stderr


@pytest.mark.parametrize(
    "program",
    [
        "import numpy as n; n.save(a[2], n.load(a[1])[:, ::-1])",
        "from PIL import Image as I; I.open(a[1]).transpose(0).save(a[2])",
    ],
    ids=["arrays", "pictures"],
)
def test_a_command(write, python, program):
    command = f"python3 -c 'from sys import argv as a; {program}' {{input}} {{output}}"
    assert audit("--command", command, "--meant", "flip vertical")["causes"] == ["orientation"]


def test_a_session_keeps_the_code_and_only_an_audit_runs_it(write, tmp_path):
    mark = f'#include <cstdio>\nint mark = fclose(fopen("{tmp_path}/ran", "w"));'
    write("flip.cu", flip(top=mark, first="x += ZERO;"))
    options = ["-DZERO=0", "--bind", "height=source_height", "--save-session", "s.warplens"]
    assert audit("flip.cu", "--meant", FLIP, *options)["passed"]
    code = json.loads((tmp_path / "s.warplens").read_text())["sides"][1]["code"]
    assert code == {
        "files": ["flip.cu"],
        "binds": {"height": "source_height"},
        "defines": ["ZERO=0"],
    }
    (tmp_path / "ran").unlink()
    checked = subprocess.run(
        [PROGRAM, "check", "s.warplens"], capture_output=True, text=True, check=False
    )
    assert (checked.returncode, "only an audit runs" in checked.stderr) == (2, True)
    subprocess.run([PROGRAM, "run", "s.warplens", "-o", "out.png"], check=True)
    assert not (tmp_path / "ran").exists()
    assert audit("s.warplens")["passed"]
