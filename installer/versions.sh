# shellcheck shell=bash
# Finds what is too old to build Warplens, so that setup.sh can stop before it installs anything.

# The packages that an earlier Debian or Ubuntu has too old.
declare -A OLDEST_VERSIONS=(
    [cmake]=3.25 [g++]=12 [qt6-base-dev]=6.4 [libqcustomplot-dev]=2.1 [libopencv-imgproc-dev]=4.6
    [libtiff-dev]=4.5 [libopenexr-dev]=3.1 [libavif-dev]=0.11 [libgeos-dev]=3.11 [libhwy-dev]=1.0
    [libgtest-dev]=1.12 [python3-dev]=3.11
)

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null |
        grep -x installed >/dev/null
}

# The version that a build would use, once the package is installed; nothing if that is unknown.
version_in_effect() {
    # A program on the PATH is the one that runs, wherever it came from.
    if [[ $1 == cmake ]] && command -v cmake >/dev/null; then
        cmake --version | awk 'NR == 1 { print $3 }'
    elif [[ $1 == g++ ]] && command -v "${CXX:-c++}" >/dev/null; then
        "${CXX:-c++}" -dumpversion
    elif is_installed "$1"; then
        dpkg-query --show --showformat='${Version}\n' "$1"
    elif command -v apt-cache >/dev/null; then
        LC_ALL=C apt-cache policy "$1" | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }'
    fi | sed -nE '1 s/^([0-9]+:)?([0-9.]*[0-9]).*/\2/p'
}

# require_new_enough PACKAGE...
require_new_enough() {
    local package oldest found too_old=()
    for package in "$@"; do
        oldest=${OLDEST_VERSIONS[$package]:-}
        [[ -n $oldest ]] || continue
        found=$(version_in_effect "$package")
        [[ -z $found ]] || printf '%s\n' "$oldest" "$found" | sort --version-sort --check=quiet ||
            too_old+=("$package $found, where $oldest or later is needed")
    done
    ((${#too_old[@]} > 0)) || return 0
    {
        echo "Nothing was installed, as this system has:"
        printf '    %s\n' "${too_old[@]}"
        echo "Debian 12, Ubuntu 24.04 and their successors have all that Warplens needs."
    } >&2
    exit 1
}
