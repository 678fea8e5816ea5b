import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released-examples.md"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_s_examples_run(real_data, tmp_path, monkeypatch, capsys):
    for name in ("u.data", "u.item", "u.user", "u1.base", "u1.test"):
        shutil.copy(real_data / "ml-100k" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    pages = [ROOT / "docs/python.md", *sorted(ROOT.glob("docs/*.md")), RELEASED]
    texts = "".join(page.read_text(encoding="utf-8") for page in pages)
    names = {}

    for example in dict.fromkeys(re.findall(r"```python\n(.*?)```", texts, re.S)):
        exec(example, names)

    printed = capsys.readouterr().out
    assert re.search(r"^RMSE 0\.8\d", printed, re.M)
    assert "tf.Tensor([" in printed


def test_only_the_session_touches_streamlit_s_state_and_address():
    sources = [*ROOT.glob("mfcore/**/*.py"), *ROOT.glob("pages/*.py")]
    state = re.compile(r"\bst\.(session_state|query_params)")

    assert [path.name for path in sources if state.search(path.read_text("utf-8"))] == [
        "session.py"
    ]
