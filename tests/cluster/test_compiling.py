import ast
import shutil
from pathlib import Path

import pytest

import segmentry
from segmentry.cluster.compiling import kernel_sources

INNER = "from segmentry.cluster.compiling import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = """from segmentry.cluster.compiling import kernel
from segmentry.forecast.inner import inner
@kernel
def outer():
    return inner()
"""
CALL = "from segmentry.cluster.outer import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, laid out as a wheel installs it, with two small kernels added."""
    package = tmp_path / "site" / "segmentry"
    shutil.copytree(
        Path(segmentry.__file__).parent, package, ignore=shutil.ignore_patterns("__pyc*")
    )
    (package / "forecast" / "inner.py").write_text(INNER.format(1))
    (package / "cluster" / "outer.py").write_text(OUTER)
    return package


def test_a_kernel_is_cached_until_anything_that_it_calls_changes(python, installed):
    where = {"PYTHONPATH": installed.parent, "NUMBA_CACHE_DIR": ""}
    assert [python(CALL, **where) for _ in range(2)] == ["1 0", "1 1"]
    (installed / "forecast" / "inner.py").write_text(INNER.format(22))
    assert python(CALL, **where) == "22 0"


def test_the_cache_outlasts_other_edits_and_works_through_links(python, installed, tmp_path):
    links = tmp_path / "links" / "segmentry"
    shutil.copytree(installed, links, copy_function=lambda file, link: Path(link).symlink_to(file))
    where = {"PYTHONPATH": links.parent, "NUMBA_CACHE_DIR": ""}
    assert python(CALL, **where) == "1 0"
    (installed / "cluster" / "variants.py").unlink()  # No kernel, and now a dangling link.
    assert python(CALL, **where) == "1 1"
    (installed / "forecast" / "inner.py").write_text(INNER.format(22))
    assert python(CALL, **where) == "22 0"


def test_kernels_read_no_name_from_a_module_that_the_cache_key_leaves_out():
    site = Path(segmentry.__file__).parents[1]
    modules = {".".join(p.relative_to(site).with_suffix("").parts): p for p in kernel_sources()}
    assert {p for p in (site / "segmentry").rglob("*.py") if "\n@kernel" in p.read_text()} <= {
        *modules.values()
    }
    kernels = 0
    for module, path in modules.items():
        tree = ast.parse(path.read_text())
        outside = {
            alias.asname or alias.name
            for node in tree.body
            if isinstance(node, ast.ImportFrom) and node.module.startswith("segmentry")
            for alias in node.names
            if not {node.module, f"{node.module}.{alias.name}"} & modules.keys()
        }
        for node in tree.body:
            if any("kernel" in ast.unparse(d) for d in getattr(node, "decorator_list", [])):
                kernels += 1
                inner = (part for line in node.body for part in ast.walk(line))
                read = {part.id for part in inner if isinstance(part, ast.Name)}
                assert not read & outside, f"{module}.{node.name}"
    assert kernels > 20


def test_versions_and_processors_never_share_a_cache_file(python, installed):
    where = {"PYTHONPATH": installed.parent, "NUMBA_CACHE_DIR": ""}
    python(CALL, **where)
    python(CALL, NUMBA_CPU_NAME="generic", **where)
    (installed / "forecast" / "inner.py").write_text(INNER.format(22))
    python(CALL, **where)
    assert len(list(installed.glob("cluster/__pycache__/outer.*.1.nbc"))) == 3


def test_a_cache_built_for_a_named_processor_serves_another_machine(python, installed):
    where = {"PYTHONPATH": installed.parent, "NUMBA_CACHE_DIR": "", "NUMBA_CPU_NAME": "generic"}
    elsewhere = "import llvmlite.binding as b; b.get_host_cpu_name = lambda: 'other'; "
    assert [python(script, **where) for script in (CALL, elsewhere + CALL)] == ["1 0", "1 1"]


def test_a_kernel_has_one_signature_so_that_first_runs_at_once_write_the_same_file(python):
    script = """
import gc, numba, numpy as np, segmentry
from segmentry.cluster.variants import VARIANTS, fit_variant
for d in 1, 3, 6:
    X = np.random.default_rng(0).random((2100, d))
    X.flags.writeable = False
    segmentry.silhouette_score(X, segmentry.choose_k(X, k_max=2).fit.labels)
    [fit_variant(name, X, 2) for name in VARIANTS]
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
print([k for k in kernels if k.stats.cache_path and len(k.signatures) > 1])
"""
    assert python(script) == "[]"


def test_switching_numba_off_is_refused_by_name(python):
    with pytest.raises(AssertionError, match="Unset NUMBA_DISABLE_JIT"):
        python("from segmentry import sweep", NUMBA_DISABLE_JIT=1)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_installation_still_caches(python, installed, tmp_path, home_is_writable):
    # A file in a folder's place stops even root, which permissions would not.
    blocked = installed / "cluster" / "__pycache__"
    blocked.touch()
    home = tmp_path / "home" if home_is_writable else blocked
    where = {"PYTHONPATH": installed.parent, "NUMBA_CACHE_DIR": "", "TMPDIR": tmp_path}
    where |= {"HOME": home, "XDG_CACHE_HOME": home}
    assert [python(CALL, **where) for _ in range(2)] == ["1 0", "1 1"]


def test_it_is_known_beforehand_whether_a_run_will_compile(python, tmp_path):
    segmentry.sweep([[0], [1], [5]], [2])
    script = "from segmentry.cluster.compiling import is_compiled; print(is_compiled())"
    assert python(script) == "True"
    assert python(script, NUMBA_CACHE_DIR=tmp_path) == "False"


def test_the_functions_load_no_heavy_library(python):
    segmentry.choose_k([[0], [1], [5]])
    script = """
import sys, segmentry, segmentry.cluster.variants
segmentry.choose_k([[0], [1], [5]])
print([name for name in ("sklearn", "pandas", "scipy.linalg") if name in sys.modules])
"""
    assert python(script) == "[]"
