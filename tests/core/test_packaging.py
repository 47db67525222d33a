"""The project as a stranger gets it."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import msda_core

ROOT = Path(__file__).resolve().parents[2]
PACKAGED = ("blender_addon", "msda_core", "stimuli_presets")


def test_data_flows_one_way():
    for path in (ROOT / "msda_core").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            tops = {name.partition(".")[0] for name in names}
            assert not tops & {"bpy", "bmesh", "mathutils", "blender_addon", "msda_blender"}, path


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import msda_core.cli", "numpy"),
        ("import msda_core.io.reading", "array_api_compat scipy torch tqdm"),
        (
            "import msda_core as m; m.recover(m.Drawing([[0,0],[1,0],[0,1]], [[0,1],[1,2]]))",
            "scipy torch tqdm",
        ),
    ],
    ids=["help", "a bare Blender", "the extension"],
)
def test_nothing_heavy_is_imported_too_soon(code, unwanted):
    check = f"{code}; import sys; print(*sorted(set({unwanted.split()}) & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip() == ""


def test_every_public_name_loads():
    assert all(callable(getattr(msda_core, name)) for name in msda_core.__all__)


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in PACKAGED:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "-w", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    assert {name.split("/")[0] for name in names} == {
        "msda_core",
        "msda_blender",
        f"msda-{msda_core.__version__}.dist-info",
    }
    files = (path for path in (source / "msda_core").rglob("*") if path.is_file())
    assert {path.relative_to(source).as_posix() for path in files} <= names

    subprocess.run([*pip, "install", *offline, "--target", site, wheel], check=True)
    shutil.rmtree(source)

    def run(*command):
        return subprocess.check_output(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True
        )

    assert str(site) in run(sys.executable, "-c", "import msda_core; print(msda_core.__file__)")
    run(site / "bin/msda_export", "--count", "2", "--out", "set", "--quiet")
    assert run(site / "bin/msda_core", "recover", "set").count('"status":"ok"') == 8


def test_the_export_says_so_if_blender_is_missing():
    code = "import sys; sys.modules['bpy'] = None; from blender_addon.command import main; sys.exit(main())"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "[blender]" in run.stderr
