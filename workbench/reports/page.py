"""A notebook that has been run, as one HTML page that needs no network and runs no script."""

import re
import warnings
from base64 import b64encode
from collections.abc import Sequence
from html import escape, unescape
from mimetypes import guess_type
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree.ElementTree import tostring

from bs4 import BeautifulSoup, Tag
from jinja2 import pass_context
from jinja2.runtime import Context
from latex2mathml.converter import convert_to_element
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import InvalidNotebook, IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from workbench.errors import InputError
from workbench.provenance import without_folders

# JupyterLab's look without its scripts, under a policy that lets the page load and run nothing.
TEMPLATE = """{% extends "lab/index.html.j2" %}
{% block html_head_js %}<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>
main { max-width: 64em; margin: auto }
math { font-family: "Cambria Math", "STIX Two Math", "DejaVu Math TeX Gyre", math }
mtd[columnalign="left"] { text-align: -webkit-left }
mtd[columnalign="right"] { text-align: -webkit-right }
math[display="block"] { margin: 0.8em 0 }
.jp-InputArea-editor pre { white-space: pre-wrap }
.wb-settings { font-size: 12px; color: #555 }
</style>{% endblock %}
"""
PICTURES = "image/svg+xml", "image/png", "image/jpeg", "image/gif"
WIDGET = "application/vnd.jupyter.widget-view+json"
SYNONYMS = {  # common LaTeX that the converter knows only in other words
    r"\\(begin|end)\{(align|aligned|(eqnarray|gather)\*?)\}": r"\\\1{align*}",
    r"\\(begin|end)\{equation\*?\}|\\label\{[^}]*\}": "",
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}\\,",
}
HEADINGS = ["h1", "h2", "h3", "h4"]


class Typesetter(IPythonRenderer):
    """Markdown whose formulas become MathML, which browsers draw by themselves."""

    def inline_math(self, body: str) -> str:
        return mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")


def mathml(latex: str, display: str) -> str:
    """A formula as MathML or, with a warning, as it was written."""
    plain = latex
    for pattern, known in SYNONYMS.items():
        plain = re.sub(pattern, known, plain)
    try:
        formula = convert_to_element(plain, display=display)
    except Exception:  # The converter's errors have no common class.
        warnings.warn(f"the formula {latex.strip()[:60]} could not be typeset", stacklevel=1)
        return f"<code>{escape(latex)}</code>"
    del formula.attrib["xmlns"]  # HTML needs none, and nbconvert would garble it in a heading.
    for part in formula.iter():
        part.text = unescape(part.text or "")
    return tostring(formula, "unicode", short_empty_elements=False)


def page_of(notebook: NotebookNode, path: Path, private: Sequence[Path], code: bool) -> str:
    """The page, with `code` if it is not folded, and with no mention of the `private` folders."""
    notebook.metadata.pop("widgets", None)
    notebook.cells = [c for c in notebook.cells if "remove-cell" not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            folded = cell.metadata.get("jupyter", {}).get("source_hidden")
            cell.metadata["transient"] = {"remove_source": folded or not code or not cell.source}
            cell.source = without_folders(cell.source, private)
            cell.outputs = [output for output in cell.outputs if _settle(output)]
    exporter = HTMLExporter(
        raw_template=TEMPLATE, exclude_input_prompt=True, exclude_output_prompt=True
    )

    @pass_context
    def markdown(context: Context, source: str) -> str:
        """nbconvert's own filter, which takes in pasted pictures, but with MathML."""
        pasted = context.get("cell", {}).get("attachments", {})
        pasted |= {quote(name): forms for name, forms in pasted.items()}
        renderer = Typesetter(escape=False, attachments=pasted, anchor_link_text=" ")
        return MarkdownWithMath(renderer).render(source)

    exporter.register_filter("markdown2html", markdown)
    try:
        page = BeautifulSoup(exporter.from_notebook_node(notebook)[0], "html.parser")
    except InvalidNotebook as error:
        raise InputError(f"{path}: {error}; paste the picture in again") from None
    _stand_alone(page, path)
    for words in page.find_all(string=True):
        if (public := without_folders(words, private)) != words:
            words.replace_with(type(words)(public))
    for picture in page.select("img"):
        picture["alt"] = without_folders(str(picture["alt"]), private)
    return str(page)


def _settle(output: NotebookNode) -> bool:
    """Put an output in a form that needs no kernel, and return whether it is worth showing."""
    if output.get("name") == "stderr":  # Warnings are kept, without the code that raised them.
        said = re.findall(r":\d+: \w*Warning: (.*)", output.text)
        output.text = "".join(f"Warning: {words}\n" for words in said)
        return bool(said)
    data = output.get("data", {})
    if data.pop(WIDGET, None) or data.pop("application/javascript", None):
        data.pop("text/plain", None)
    if "wb-asleep" in data.get("text/html", ""):
        return False
    if "text/latex" in data:
        data.setdefault("text/markdown", data["text/latex"])
    if kind := next((kind for kind in PICTURES if kind in data), None):
        data.setdefault("text/html", _picture(kind, data[kind], output.metadata.get(kind, {})))
    return bool(data) or "data" not in output


def _picture(kind: str, content: str, about: dict) -> str:
    """A figure with its alt text or a panel's picture, which also has its controls' values."""
    encoded = b64encode(content.encode()).decode() if kind == "image/svg+xml" else content
    given = {"src": f"data:{kind};base64,{encoded}", "alt": about.get("alt", "")}
    given |= {"width": about["width"]} if "width" in about else {}
    html = str(Tag(name="img", attrs=given, can_be_empty_element=True))
    if settings := about.get("settings"):
        html += f'<p class="wb-settings">Settings: {escape(settings)}</p>'
    return html


def _stand_alone(page: BeautifulSoup, path: Path) -> None:
    """Take out whatever needs another file or a script."""
    for element in page.select("script, link, iframe"):
        element.decompose()
    for link in page.select("a[href]"):
        if not str(link["href"]).startswith(("#", "http:", "https:", "mailto:", "data:")):
            link.unwrap()
    for picture in page.select("img[src]"):
        heading = picture.find_previous(HEADINGS)
        place = heading.get_text().strip() if heading else path.stem
        if picture["alt"] in ("", "No description has been provided for this image"):  # nbconvert's
            picture["alt"] = f"A picture in the section {place}"
        if (address := str(picture["src"])).startswith("data:"):
            continue
        file, kind = path.parent / unquote(address), str(guess_type(address)[0])
        if kind.startswith("image/") and file.is_file():
            picture["src"] = f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}"
        else:
            remedy = "save it beside the notebook, and give its name"
            warnings.warn(f"{path.name}: the picture {address} is left out; {remedy}", stacklevel=1)
            picture.insert_before(f"[{picture['alt']}]")
            picture.unwrap()  # Some releases of the parser put what follows a picture inside it.
    first = page.find("h1")
    page.select("title")[0].string = first.get_text().strip() if first else path.stem
