import re
import warnings
from base64 import b64encode
from pathlib import Path
from xml.etree.ElementTree import fromstring

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import MarkdownWithMath
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from workbench.errors import InputError
from workbench.media.resources import shipped
from workbench.reports.page import Typesetter, mathml, page_of

DOT = b64encode(b"a picture").decode()


def page(folder, *cells):
    html = page_of(new_notebook(cells=list(cells)), folder / "mine.ipynb", [folder], code=True)
    return BeautifulSoup(html, "html.parser")


def showing(data, source="", **metadata):
    return new_code_cell(source, outputs=[new_output("display_data", data)], metadata=metadata)


def test_formulas_are_typeset_and_code_keeps_its_dollars(tmp_path):
    with pytest.warns(UserWarning, match=r"a_1_2 could not be typeset"):
        shown = page(
            tmp_path,
            new_markdown_cell("# On $\\eta$\n\n$$\\frac{a}{b} < c$$\n\n`$x$` costs \\$5. $a_1_2$"),
            new_markdown_cell("\\begin{align} a &= 1 \\\\ b &= 2 \\end{align}"),
            showing({"text/latex": "$\\sqrt{2}$", "text/plain": "<Math>"}),
        )
    assert shown.title.string == "On η" and shown.select_one("h1 math mi").string == "η"
    block = shown.select_one('math[display="block"]')
    assert block.mfrac.get_text() == "ab" and block.get_text() == "ab<c"
    assert [row.get_text() for row in shown.select("mtr")] == ["a=1", "b=2"]
    assert shown.select_one("msqrt").get_text() == "2"
    assert [code.string for code in shown.select("code")] == ["$x$", "a_1_2"]
    assert "costs $5." in shown.main.get_text()


def test_every_formula_of_the_course_is_understood():
    markdown, formulas = MarkdownWithMath(Typesetter(escape=False)), []
    for path in shipped("notebooks").glob("**/*.ipynb"):
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "markdown" and "$" in cell.source:
                with warnings.catch_warnings(action="error"):
                    formulas += re.findall("<math.*?</math>", markdown.render(cell.source))
    assert len(formulas) > 100
    assert [each for each in formulas if re.search(r"\\|&amp;", each)] == []


@given(st.text("ab<>/&;\"' =", max_size=20))
def test_words_in_a_formula_stay_text(words):
    formula = fromstring(mathml(rf"\text{{x{words}}}", "inline"))
    assert [part.tag for part in formula.iter()] == ["math", "mrow", "mtext"]


def test_pictures_are_taken_in_and_have_alt_text(tmp_path):
    (folder := tmp_path / "work").mkdir()
    for path in folder / "my plot.png", tmp_path / "up.jpg", folder / "notes.txt":
        path.write_bytes(b"a picture")
    source = (
        '## Mine\n\n![a plot](my%20plot.png) <img src="../up.jpg"> ![pasted](attachment:a%20b.png) '
        "![gone](gone.png) ![web](https://example.invalid/a.png) ![notes](notes.txt)"
    )
    cell = new_markdown_cell(source, attachments={"a b.png": {"image/png": DOT}})
    with pytest.warns(UserWarning, match="is left out") as said:
        shown = page(folder, cell, showing({"image/svg+xml": "a picture"}))
    assert sum("is left out" in str(each.message) for each in said) == 3
    assert "[gone] [web] [notes]" in shown.main.get_text()
    assert all(re.fullmatch(f"data:image/.*;base64,{DOT}", i["src"]) for i in shown.select("img"))
    unnamed = "A picture in the section Mine"
    assert [image["alt"] for image in shown.select("img")] == ["a plot", unnamed, "pasted", unnamed]
    with pytest.raises(InputError, match="missing attachment: b.png"):
        page(folder, new_markdown_cell("![](attachment:b.png)"))


def test_what_is_hidden_private_or_needs_another_file_is_left_out(tmp_path):
    shown = page(
        tmp_path,
        new_markdown_cell("A hint", metadata={"tags": ["remove-cell"]}),
        new_markdown_cell("[Next](b.ipynb) [top](#top)<script>alert(1)</script>"),
        showing({"text/plain": "result"}, "folded", jupyter={"source_hidden": True}),
        showing({"text/plain": str(Path.home() / "b.csv")}, f"open({str(tmp_path / 'a.mp4')!r})"),
        showing({"application/javascript": "alert(2)", "text/plain": "<Javascript>"}),
    )
    assert shown.main.get_text().split() == ["Next", "top", "result", "open('a.mp4')", "b.csv"]
    assert [link["href"] for link in shown.select("a")] == ["#top"] and not shown.select("script")
