import pytest

from earmark_analysis import analyze


@pytest.fixture
def written(tmp_path):
    """Writes a file whose rows are given with ' / ' between them."""

    def write(text, name="a.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def rated(written):
    return lambda text, paradigm="rating", **options: analyze(written(text), paradigm, **options)
