import pytest

import optclass as oc


@pytest.fixture
def read(tmp_path):
    """Reads a file with this text, in which " / " ends a line."""

    def read(content, **options):
        file = tmp_path / "t.csv"
        file.write_text(content.replace(" / ", "\n") + "\n", encoding="utf-8", newline="")
        return oc.datasets.read_table(file, **options)

    return read
