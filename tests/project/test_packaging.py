"""The project as a stranger gets it."""

import ast
import os
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import build_addon

ROOT = Path(__file__).resolve().parents[2]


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


def test_the_wheel_does_the_main_job_outside_the_checkout(tmp_path):
    wheel, site = build_addon.build_wheel(tmp_path), tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    folders = {
        "msda_core": "msda_core",
        "blender_addon": "msda_blender",
        "stimuli_presets": "stimuli_presets",
    }
    assert names == {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in folders.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    subprocess.run(
        [sys.executable, "-m", "pip", "-q", "install", "--no-deps", "--target", site, wheel], check=True
    )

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


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("darwin", "x86_64", False),
        ("win32", "ARM64", False),
    ],
)
def test_torch_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lines = [
        line
        for line in (*declared, *(ROOT / "requirements.txt").read_text().splitlines())
        if line[:5] == "torch"
    ]
    place = {"sys_platform": system, "platform_machine": machine}
    assert [Requirement(line).marker.evaluate(place) for line in lines] == [has_wheel] * 2


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("recover export", 0),
        ("report export --model paper", 0),
        ("recover export --backend torch", 2),
        ("train export -o new.npz", 2),
        ("reproduce", 2),
    ],
)
def test_without_torch_a_command_works_or_says_so_in_a_line(released, arguments, status):
    hide = "import sys, importlib.machinery as m; find = m.PathFinder.find_spec; "
    hide += "m.PathFinder.find_spec = lambda name, *rest: None if name == 'torch' else find(name, *rest); "
    code = (
        hide + "import msda_core; [getattr(msda_core, n) for n in dir(msda_core)]; import msda_core.__main__"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, *arguments.split()],
        cwd=released,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stderr.count("\n")) == (status, status // 2), run.stderr
    assert not status or "needs torch" in run.stderr


def test_no_two_classes_or_functions_share_a_name():
    places = defaultdict(set)
    for path in (path for folder in ("msda_core", "blender_addon") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_"):
                places[node.name].add(path.relative_to(ROOT))
    by_convention = {"main", "run", "add_arguments", "register", "unregister"}
    assert {
        name: paths for name, paths in places.items() if len(paths) > 1 and name not in by_convention
    } == {}
