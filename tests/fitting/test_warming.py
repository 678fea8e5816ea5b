import os
import subprocess
import sys

AFTER_WARMING = """
import sys
from numba.core.dispatcher import Dispatcher

import mfcore
from mfcore.data.demo import generate_demo
from mfcore.data.splits import Split
from mfcore.fitting.warming import warm_method

def loaded():
    modules = [module for name, module in sys.modules.items() if name.startswith("mfcore")]
    kernels = {each for m in modules for each in vars(m).values() if isinstance(each, Dispatcher)}
    return {(each.__name__, signature) for each in kernels for signature in each.signatures}

parts = Split().apply(generate_demo())
for method in ("sgd", "bayes"):
    warm_method(method)
    warmed = loaded()
    model = mfcore.fit(parts.train, mfcore.Config(method=method, epochs=5), parts.validation)
    model.predict_range("1", ["1", "2"])
    assert warmed and loaded() == warmed, loaded() - warmed
"""

KERNEL = """
from mfcore.compiled import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), len(double.stats.cache_hits))
"""


def test_a_real_fit_needs_no_kernel_that_warming_left_out():
    subprocess.run([sys.executable, "-c", AFTER_WARMING], check=True)


def test_kernels_run_and_are_cached_where_the_install_cannot_be_written(tmp_path):
    script = tmp_path / "installed.py"
    script.write_text(KERNEL)
    # A file in a folder's place stops even root from writing there.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    environment = os.environ | {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    environment |= {"PYTHONPATH": os.pathsep.join(sys.path)}
    environment.pop("NUMBA_CACHE_DIR", None)

    def run(home):
        given = environment | {"MF_STUDIO_HOME": str(home)}
        return subprocess.check_output([sys.executable, script], env=given, text=True).split()

    assert run(blocked) == ["42", "0"]
    assert [run(tmp_path / "home"), run(tmp_path / "home")] == [["42", "0"], ["42", "1"]]
