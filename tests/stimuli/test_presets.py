from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blender_addon.presets.files import load_preset, save_preset, shipped_presets
from blender_addon.shapes.recipes import OPERATIONS
from msda_core.errors import MsdaError
from msda_core.settings import settings_of


@pytest.mark.parametrize("name", shipped_presets())
def test_a_saved_preset_loads_the_same(tmp_path, name):
    save_preset(load_preset(name), tmp_path / "copy.toml")
    assert load_preset(tmp_path / "copy.toml") == load_preset(name)


@given(description=st.text())
def test_any_text_survives_saving(tmp_path_factory, description):
    path = tmp_path_factory.getbasetemp() / "text.toml"
    save_preset(replace(load_preset("cuboids"), description=description), path)
    assert load_preset(path).description == description


def test_a_preset_as_windows_saves_it(tmp_path):
    text = shipped_presets()["novel"].read_text().replace("[select]", "[Select]").replace('"box"', '"Box"')
    (tmp_path / "novel.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_preset(tmp_path / "novel.toml") == load_preset("NOVEL")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recipie = []", "did you mean 'recipe'"),
        ('recipe = [{op = "symetrize"}]', "did you mean 'symmetrize'"),
        ('recipe = [{op = "randomize", ofset = 1}]', r"recipe\[1\] \(randomize\).*did you mean 'offset'"),
        ('recipe = [{op = "prism", sides = 2}]', "sides must be from 3 to 32"),
        ('recipe = [{op = "prism", sides = 4.5}]', "a whole number"),
        ('recipe = [{op = "box", x = [3, 1]}]', "low end first"),
        ('recipe = [{op = "box", x = nan}]', "must be from"),
        ('recipe = ["box"]', "must name its operation"),
        ("views.list = [{name = 'a', rotation = [1, 2]}]", "a list of 3 numbers"),
        ("views.list = [{name = '../a', rotation = [1, 2, 3]}]", "must start with a letter"),
        ("objects = [{name = 'a', recipe = []}, {name = 'A', recipe = []}]", "used 2 times"),
        ("objects = [{name = 'a', recipe = [], block = '=1+1'}]", "must start with a letter"),
        ("objects = [{recipe = []}]", "needs 'name'"),
        ("format = 'msda-preset/2'", "this version reads"),
        ("count = ", "not valid TOML"),
    ],
)
def test_a_faulty_preset_is_explained(preset_file, text, message):
    with pytest.raises(MsdaError, match=message):
        load_preset(preset_file(text))


def test_a_misspelt_preset_name_gets_a_suggestion():
    with pytest.raises(MsdaError, match="did you mean 'novel'"):
        load_preset("noval")


def test_the_manual_lists_every_preset_operation_and_parameter(pytestconfig):
    rows = (pytestconfig.rootpath / "docs" / "stimuli.md").read_text(encoding="utf-8").splitlines()
    listed = {row.split("`")[1]: row for row in rows if row.startswith("| `")}
    assert set(shipped_presets()) <= set(listed)
    for name, kind in OPERATIONS.items():
        assert [key for key in settings_of(kind) if key != "seed" and f"`{key}`" not in listed[name]] == []
