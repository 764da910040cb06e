import subprocess
import sys


def test_a_seeded_part_of_the_generators_cases_is_explained(root):
    script = root / "tests/peers/check_explain.py"
    command = [sys.executable, script, "--seed", "7", "--cases", "40"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
