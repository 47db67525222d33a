"""Every public name is documented, and its example runs."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import msda_core
from blender_addon.batch import export_stimuli, main
from msda_core.arrays import zeros
from msda_core.priors.base import Measure, Prior, Terms

PAGE = (Path(__file__).resolve().parents[2] / "docs/api.md").read_text(encoding="utf-8")
PUBLIC = [
    *(getattr(msda_core, name) for name in msda_core.__all__),
    zeros,
    Measure,
    Prior,
    Terms,
    export_stimuli,
]


@pytest.fixture(scope="module")
def examples_exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for arguments in re.findall(r"^msda_export (.*)", PAGE, re.MULTILINE):
        *options, name = shlex.split(arguments)
        assert main([*options, str(folder / name), "--quiet"]) == 0
    return folder


def test_dir_shows_the_public_names_and_no_others():
    assert [name for name in dir(msda_core) if not name.startswith("_")] == sorted(msda_core.__all__)


@pytest.mark.parametrize("item", PUBLIC, ids=lambda item: item.__name__)
def test_a_name_is_documented_and_its_example_runs(item, examples_exports, tmp_path, monkeypatch):
    assert re.search(rf"`[\w.]*\b{item.__name__}\b", PAGE)
    text = inspect.getdoc(item)
    if not (inspect.isclass(item) and issubclass(item, Exception)):
        described = re.findall(r"[\w]+", " ".join(re.findall(r"^([\w*, ]+)(?: : .*)?$", text, re.MULTILINE)))
        assert set(inspect.signature(item).parameters) <= set(described)

    for export in examples_exports.iterdir():
        (tmp_path / export.name).symlink_to(export)
    monkeypatch.chdir(tmp_path)
    names = vars(inspect.getmodule(item)) | {"msda_core": msda_core, "np": np, "Path": Path}
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, names, item.__name__, None, 0)
    )
    assert tried and not failed
