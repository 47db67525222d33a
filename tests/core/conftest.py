import json
from types import SimpleNamespace

import pytest

from msda_core.cli import main


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        records = [json.loads(line) for line in out.splitlines() if line.startswith('{"')]
        return SimpleNamespace(status=status, out=out, err=err, records=records)

    return run


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or drawings to a file of that name."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(drawing.to_json()) + "\n" for drawing in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
