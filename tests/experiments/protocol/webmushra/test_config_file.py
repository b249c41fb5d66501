"""The expected values are those that yaml.js 0.3.0 gives, but that numbers stay text."""

import pytest

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.types.prose import render_prose
from earmark_experiments.protocol.webmushra.config_file import read_config
from earmark_experiments.protocol.webmushra.markup import converted
from earmark_experiments.protocol.webmushra.notes import Notes


def read(tmp_path, text, notes=None, encoding="utf-8"):
    (tmp_path / "test.yaml").write_bytes(text.encode(encoding))
    return read_config(tmp_path / "test.yaml", notes or Notes())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Note: listen first: then rate:", "Note: listen first: then rate:"),
        ('<p style="color: red">Hi</p>  ', '<p style="color: red">Hi</p>'),
        ("%d of @all - `it`", "%d of @all - `it`"),
        ("Rate it # a comment: here", "Rate it"),
        ("C#\t", "C#"),
        ("one\n      two", "one two"),
        (r"audio\new\a.wav", r"audio\new\a.wav"),
        (r'"audio\sub\u0041"', r"audio\subA"),
        ("'It''s: fine'", "It's: fine"),
        (">\n      Reminder: rate\n      all", "Reminder: rate all\n"),
        ("{a: x.wav,\n      b: y.wav}", {"a": "x.wav", "b": "y.wav"}),
        ("no", "no"),
        ("False", False),
        ("'false'", "false"),
        ("", None),
    ],
)
def test_a_value_is_the_rest_of_its_line(tmp_path, written, meant):
    text = f"pages:\n  - id: x\n    content: {written}\n# between\n    name: y\n"
    assert read(tmp_path, text) == {"pages": [{"id": "x", "content": meant, "name": "y"}]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notepad_files_are_read(tmp_path, encoding):
    assert read(tmp_path, "a: Größe\r\nb:\tx\r\n\t\r\n", encoding=encoding) == {
        "a": "Größe",
        "b": "x",
    }


def test_aliases_and_merges_are_followed(tmp_path):
    text = "a: &page\n  x: one: 1\n  y: two\nb:\n  <<: *page\n  y: three\nc: &t Hi: you\nd: *t"
    found = read(tmp_path, text)
    assert (found["b"], found["d"]) == ({"x": "one: 1", "y": "three"}, "Hi: you")


def test_the_first_of_a_repeated_key_counts_and_the_other_is_named(tmp_path):
    notes = Notes()
    assert read(tmp_path, "c: x\n  y\nC1: a\nC1: b", notes) == {"c": "x y", "C1": "a"}
    assert notes.texts() == ["Line 4 is left out: it gives `C1` again, and the first counts."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: x\nb: y\n  createAnchor35: true", "line 3 is indented too far"),
        ("a:\n  - x: 1\n b: 2", "line 3 cannot be read"),
        ("a: " + "[" * 30 + "]" * 30, "20 levels"),
        ("a: &a [*a]", "20 levels"),
        ("a: " + "x" * 1_000_000, "1,000,000 bytes"),
        ('a: "\\0"', "NUL"),
        ("\0\1\2", "not text"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        (
            "<h3>Hi</h3><ul><li>a <b>b</b></li></ul>",
            "<h3>Hi</h3><ul><li>a <strong>b</strong></li></ul>",
        ),
        (
            "<ul><li>a<LI><b>b</b><li>c</ul>",
            "<ul><li>a</li><li><strong>b</strong></li><li>c</li></ul>",
        ),
        (
            "<ul><li>a<ul><li>b<li>c</ul><li>d</ul>",
            "<ul><li>a<ul><li>b</li><li>c</li></ul></li><li>d</li></ul>",
        ),
        (
            "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
            "<table><thead><tr><th>a</th><th>b</th></tr></thead>"
            "<tbody><tr><td>1</td><td>2</td></tr></tbody></table>",
        ),
        ("<p>one<p>two", "<p>one</p><p>two</p>"),
        ("one</br>two", "<p>one<br>two</p>"),
        ("<p>1. a*b*c &lt;i&gt; _x_</p>", "<p>1. a*b*c &lt;i&gt; _x_</p>"),
        ('请点击<b>"下载"</b>按钮', "<p>请点击&quot;下载&quot;按钮</p>"),
        ("<a href='https://example.org'>us</a>", '<p><a href="https://example.org">us</a></p>'),
    ],
)
def test_html_looks_the_same_as_markdown(html, shown):
    assert render_prose(converted(html).markdown).replace("\n", "") == shown


def test_what_markdown_cannot_hold_is_named():
    found = converted("<img src=a.png><script>go()</script><a href='form.pdf'>Form</a>")
    assert (found.markdown, found.lost) == ("Form", ("images", "scripts", "links to its own files"))
