import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from workbench import plots
from workbench.reports.page import page_of


def test_with_no_network_a_report_draws_its_formula_and_hands_out_its_table(lab, tmp_path):
    link = plots.report.download(pd.DataFrame({"video": ["=é.mp4"], "yaw": [1.5]}), "a.csv")
    table = new_code_cell(outputs=[new_output("display_data", {"text/html": link.data})])
    notebook = new_notebook(cells=[new_markdown_cell(r"$$\frac{a}{b}$$"), table])
    file = tmp_path / "a.html"
    file.write_text(page_of(notebook, file, [], code=False), encoding="utf-8")
    with lab.page.context.browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        above, below = (each.bounding_box() for each in page.locator("mfrac mi").all())
        assert above["y"] + above["height"] <= below["y"]
        with page.expect_download() as saved:
            page.get_by_text("Download a.csv").click()
        assert saved.value.suggested_filename == "a.csv"
        assert saved.value.path().read_text(encoding="utf-8") == "video,yaw\n'=é.mp4,1.5\n"
