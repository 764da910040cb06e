# shellcheck shell=bash
# Shared by the other scripts here: installs what is missing, and builds.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck source=installer/versions.sh
source installer/versions.sh

BUILD_PACKAGES=(
    g++ cmake ninja-build
    qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-wayland libgl-dev libqcustomplot-dev fonts-dejavu-core
    libopencv-imgproc-dev libopencv-calib3d-dev libtiff-dev libpng-dev libjpeg-dev libwebp-dev
    libopenexr-dev libavif-dev libopenjp2-7-dev libdeflate-dev libexif-dev libzip-dev
    libfmt-dev libicu-dev libprotozero-dev libgeos-dev libyaml-cpp-dev libpugixml-dev pkgconf
    libhwy-dev libcli11-dev nlohmann-json3-dev libmuparser-dev libgtest-dev libgmock-dev
    libdw-dev libffi-dev libboost-context-dev
)

# Needs root, or sudo, only if one of the packages is missing.
install_missing() {
    require_new_enough "$@"
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Missing: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    # Again, as a fresh system only now knows what it can get.
    require_new_enough "${missing[@]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# nvcc refuses a g++ that is newer than itself, and names the newest that it takes.
install_compiler_for_nvcc() {
    local nvcc refusal
    nvcc=$(PATH=${CUDA_HOME:+$CUDA_HOME/bin:}${CUDA_PATH:+$CUDA_PATH/bin:}$PATH:/usr/local/cuda/bin \
        command -v nvcc) || return 0
    [[ $("$nvcc" --version) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)) || return 0
    "$nvcc" -E -x cu /dev/null &>/dev/null && return
    # Debian's nvcc has a wrapper that refuses first, so the real compiler is named.
    refusal=$("$nvcc" -ccbin "$(command -v g++)" -E -x cu /dev/null 2>&1 >/dev/null) && return
    [[ ! $refusal =~ gcc\ versions\ later\ than\ ([0-9]+) ]] || install_missing "g++-${BASH_REMATCH[1]}"
}

# install_build_packages [FURTHER_PACKAGE...]
install_build_packages() {
    install_missing "${BUILD_PACKAGES[@]}" "$@"
    install_compiler_for_nvcc
}

# One compiler can take a gigabyte, so memory limits the jobs as well as cores do.
job_count() {
    local gigabytes cores
    gigabytes=$(awk '/MemAvailable/ { print int($2 / 1000000) }' /proc/meminfo)
    cores=$(nproc)
    echo $((gigabytes < 1 ? 1 : gigabytes < cores ? gigabytes : cores))
}

# Further options for CMake.
CONFIGURE=()

# build PRESET [TARGET...]
build() {
    local preset=$1
    shift
    cmake --preset "$preset" --log-level=WARNING ${CI:+-DWARPLENS_WERROR=ON} "${CONFIGURE[@]}" >/dev/null
    cmake --build "build/$preset" --parallel "$(job_count)" --target "${@:-all}"
}

# python_environment FOLDER REQUIREMENTS
python_environment() {
    cmp --silent "$2" "$1/requirements.txt" && return
    install_missing python3-venv
    /usr/bin/python3 -m venv --clear "$1"
    "$1/bin/pip" install --quiet --no-compile --requirement "$2"
    cp "$2" "$1/requirements.txt"
}

explain_missing_cuda() {
    grep -q '^CMAKE_CUDA_COMPILER:.*nvcc' build/release/CMakeCache.txt && return
    cat >&2 <<'NOTE'

No nvcc of CUDA 12 or later was found, so this build computes on the CPU alone. For the GPU, install
the CUDA Toolkit from https://developer.nvidia.com/cuda-downloads and run this command again.

NOTE
}

# Builds all that `cmake --install` takes, with code for every card.
build_for_installing() {
    install_build_packages python3 "$@"
    CONFIGURE=(-DCMAKE_CUDA_ARCHITECTURES=all)
    build release warplens warplens-cli warplens_library
    explain_missing_cuda
    rm -rf build/release/described
    python3 installer/describe_programs.py build/release/bin build/release/described
}
