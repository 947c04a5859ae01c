"""The examples in docstrings and in the manual run as written."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
API_PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")
FUNCTIONS = [name for name in ac.__all__ if name.islower()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_docstring_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(ac, name).__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed


@pytest.mark.parametrize("line", re.findall(r"^assess (.+)$", API_PAGE, re.M))
def test_a_command_of_the_manual(line):
    result = CliRunner().invoke(assess, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    assert "interval" in result.stdout


def test_the_python_example_of_the_manual(capsys):
    exec(re.search(r"```python\n(.*?)```", API_PAGE, re.S)[1], {})
    assert "AUC for “b”" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_manual_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
