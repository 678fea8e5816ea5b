import ast
import importlib
import os
import shutil
import subprocess
import sys
from numbers import Real
from pathlib import Path

from numba.core.dispatcher import Dispatcher

import mfcore
from mfcore.numerics.compiled import compiled_sources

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
from mfcore.numerics.compiled import kernel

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


def test_a_change_to_a_callee_s_file_is_compiled_anew(tmp_path):
    package = shutil.copytree(Path(mfcore.__file__).parent, tmp_path / "mfcore")
    (package / "outer.py").write_text(
        "from mfcore.numerics.compiled import kernel\nfrom mfcore.inner import inner\n"
        "@kernel\ndef outer(): return inner()\n"
    )
    answers = []
    for answer in (1, 22):
        (package / "inner.py").write_text(
            f"from mfcore.numerics.compiled import kernel\n@kernel\ndef inner(): return {answer}\n"
        )
        command = [sys.executable, "-c", "from mfcore.outer import outer; print(outer())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        answers.append(int(subprocess.check_output(command, cwd=tmp_path, env=environment)))

    assert answers == [1, 22]
    assert len(list(tmp_path.glob("compiled/*/*/outer*.nbi"))) == 2


def test_kernels_take_their_constants_from_the_files_that_name_the_cache():
    sources, root = compiled_sources(), Path(mfcore.__file__).parents[1]
    trees = [ast.parse(code) for code in sources.values()]
    assigned = {
        name.id
        for tree in trees
        for statement in tree.body
        for name in ast.walk(statement)
        if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
    }
    modules = [".".join(path.relative_to(root).with_suffix("").parts) for path in sources]
    constants = {
        name
        for module in map(importlib.import_module, modules)
        for each in vars(module).values()
        if isinstance(each, Dispatcher)
        for name in each.py_func.__code__.co_names
        if isinstance(each.py_func.__globals__.get(name), Real)
    }

    assert "LANES" in constants
    assert constants - {"UNKNOWN"} <= assigned  # that one is pandas' -1, for good
