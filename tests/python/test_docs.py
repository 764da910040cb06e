"""Runs the manual's examples."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("WARPLENS_BUILD", "build/release")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These have the commands that build, test and benchmark, which cannot run inside a test.
RECIPES = ("README", "performance")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [code for language, code in found if language in languages]


def examples(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.stem not in RECIPES
        for number, code in enumerate(blocks(page, language))
    ]


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def files(cli):
    """What the examples name."""
    cli("convert sample:chart -o chart.npy")
    photo = np.load("chart.npy")[:400, :600]
    Path("photos").mkdir()
    Path("yolo.pipeline").write_text("yolo 320x320")
    for name in ("photo.png", "a.png", "b.png", "scan.tif", "photos/a.jpg", "photos/b.jpg"):
        Image.fromarray(photo).save(name)
    np.save("blob.npy", photo[::2, ::2] / np.float32(255))
    np.save("input.npy", photo)
    Path("blobs").mkdir()
    for name in "ab":
        cli(f"apply photos/{name}.jpg --pipeline yolo.pipeline -o blobs/{name}.npy")
    rows, columns = np.mgrid[:400:2, :600:2]
    np.save("grid.npy", np.dstack([(2 * columns + 1) / 600 - 1, (2 * rows + 1) / 400 - 1]))
    for name in ("mine.npy", "theirs.npy"):
        np.save(name, photo[::2, ::2])
    np.savez("arrays.npz", image=photo / 255, other=np.eye(3))
    (photo / 255).astype(np.float16).tofile("blob.bin")
    np.zeros((480, 2048), np.uint8).tofile("frame.bin")
    np.full((720, 640), 128, np.uint8).tofile("frame.nv12")
    Path("preprocessor_config.json").write_text('{"image_processor_type": "CLIPImageProcessor"}')
    cli("warp a.png --matrix 1,0,5,0,1,0 -o first.png --save-session work.warplens")
    cli("slice a.png --tile 256 -o first --save-session slices.warplens")
    images = [{"id": name, "file_name": f"{name}.jpg"} for name in "ab"]
    labels = [{"image_id": "a", "category_id": 1, "bbox": [5, 5, 20, 20]}]
    Path("coco.json").write_text(json.dumps({"images": images, "annotations": labels}))
    shutil.copy(ROOT / "app/dataset/dask_export.py", ".")
    shutil.copy(ROOT / "tests/audit/kernels/letterbox_launcher.cu", "letterbox.cu")
    shutil.copy(ROOT / "tests/audit/kernels/sampler_template.cu", "sampler.cu")
    shrink = "import cv2\ndef shrink(image):\n    return cv2.resize(image, (224, 224))\n"
    Path("preprocess.py").write_text(shrink)
    convert = "import sys, numpy\nnumpy.save(sys.argv[2], shrink(numpy.load(sys.argv[1])))\n"
    Path("convert.py").write_text(shrink + convert)


# Plays the scheduler: runs each task of an array, or a wrapped command, at once.
SBATCH = """
sbatch() {
    if [ "$2" = --wrap ]; then sh -c "$3"; return; fi
    for task in $(seq $(sed -n 's/.*--array=\\([0-9]*\\)-\\([0-9]*\\).*/\\1 \\2/p' "$2")); do
        SLURM_ARRAY_TASK_ID=$task sh "$2" || return
    done
    echo 1
}
"""


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh") and p.stem not in RECIPES], ids=lambda p: p.stem
)
def test_commands(files, page):
    path = os.pathsep.join(
        [str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    for code in blocks(page, "sh"):
        if code.startswith("#!"):
            Path("shard.sh").write_text(code)
        else:
            run(["bash", "-ec", SBATCH + code], env=os.environ | {"PATH": path})


@pytest.mark.parametrize("code", examples("python"))
def test_python(code, windows):
    if "import torch" in code and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    if "warplens.show" in code and not (BUILD / "bin/warplens").exists():
        pytest.skip("the window is not built")
    run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(BUILD / "python")})


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The library, installed and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    run(["cmake", "--install", BUILD, "--component", "library", "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


@pytest.mark.parametrize("code", examples("cpp"))
def test_cpp_links_the_installed_library(code, prefix, tmp_path):
    flags = ""
    if "cuda_runtime_api.h" in code:
        nvcc = re.search(
            r"CMAKE_CUDA_COMPILER:\w+=(.+)/bin/nvcc", (BUILD / "CMakeCache.txt").read_text()
        )
        if not nvcc:
            pytest.skip("there is no CUDA Toolkit")
        flags = f"-I{nvcc[1]}/include"
    (tmp_path / "example.cpp").write_text(code)
    (tmp_path / "CMakeLists.txt").write_text(*blocks(ROOT / "docs/library.md", "cmake"))
    run(
        ["cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_FLAGS={flags}", "-GNinja"],
        cwd=tmp_path,
    )
    run(["cmake", "--build", tmp_path])
    run([tmp_path / "example"])


@pytest.mark.parametrize("code", examples("c"))
def test_c_links_the_installed_library(code, prefix, tmp_path):
    (tmp_path / "example.c").write_text(code)
    folder = next(prefix.rglob("libwarplens.so")).parent
    flags = [f"-I{prefix}/include", f"-L{folder}", "-lwarplens"]
    if shutil.which("pkg-config"):
        flags = run(["pkg-config", "--cflags", "--libs", folder / "pkgconfig/warplens.pc"]).split()
    run(["cc", "-std=c99", "-Wall", "-pedantic", "-Werror", "example.c", *flags], cwd=tmp_path)
    libraries = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', folder)}"
    run([tmp_path / "a.out"], env=os.environ | {"LD_LIBRARY_PATH": libraries})


def test_the_library_exports_only_its_own_names_and_needs_no_qt_or_opencv():
    library = BUILD / "lib/libwarplens.so"
    names = run(["nm", "-D", "--defined-only", "--just-symbols", library]).lower().split()
    assert [n.split("@")[0] for n in names if not n.startswith("warplens_")] == [
        "grid_sampler_cuda"
    ]
    assert not re.search("Qt|opencv|cuda", run(["ldd", library]))


def test_recipes_and_links_name_files_that_exist():
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
        for code in blocks(page, "sh") if page.stem in RECIPES else []:
            for name in re.findall(r"\b(?:installer|tests)/[\w./-]+", code):
                assert (ROOT / name).exists(), f"{page.name}: {name}"


def test_man_pages_and_completions_follow_the_help(tmp_path):
    run([sys.executable, ROOT / "installer/describe_programs.py", BUILD / "bin", tmp_path])
    page = run(["zcat", tmp_path / "man/man1/warplens-cli-explain.1.gz"])
    assert "\\-\\-matrix M\\fR\n\\&The matrix that you meant" in page
    script = 'source "$1"; COMP_WORDS=(x $2); COMP_CWORD=$3; _warplens_cli x "$4" "$5"'
    script += '; echo "${COMPREPLY[@]}"'
    complete = ["bash", "-c", script, "bash", tmp_path / "bash-completion/completions/warplens-cli"]
    assert run([*complete, "da", "1", "da"]).split() == ["dataset"]
    assert run([*complete, "dataset --sh", "2", "--sh"]).split() == ["--shard"]
    assert run([*complete, "--json wa", "2", "wa"]).split() == ["warp"]
    paddings = run([*complete, "sample --padding", "3", "", "--padding"]).split()
    assert paddings == ["zeros", "border", "reflection"]
