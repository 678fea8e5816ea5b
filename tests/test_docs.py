import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_examples_run(real_data, tmp_path, monkeypatch, capsys):
    for name in ("u.data", "u.item"):
        shutil.copy(real_data / "ml-100k" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")

    for example in re.findall(r"```python\n(.*?)```", text, re.S):
        exec(example, {})

    printed = capsys.readouterr().out
    assert re.search(r"^RMSE 0\.8\d", printed, re.M)
    assert "tf.Tensor([" in printed
