//! Small Python projects that tests start from.

use crate::harness::Project;

pub const FINES: &str = "\
GRACE_DAYS = 3


def fine(days_late):
    if days_late <= GRACE_DAYS:
        return 0
    return 25


def pages_read(sittings):
    pages = 0
    for minutes, pace in sittings:
        pages += minutes * pace
    return pages
";

pub const FINES_TESTS: &str = "\
from library.fines import fine, pages_read


def test_early_returns_are_free():
    assert fine(0) == 0
    assert fine(2.5) == 0


def test_the_last_day_of_grace_is_free():
    assert fine(3) == 0


def test_late_returns_pay():
    assert fine(3.5) == 25
    assert fine(40) == 25


def test_pages_read():
    assert pages_read([]) == 0
    assert pages_read([(10, 3), (7, 5)]) == 65
";

pub const INITIALS_UNWRITTEN: &str = "def initials(name):\n    raise NotImplementedError\n";
pub const INITIALS: &str =
    "def initials(name):\n    return \"\".join(word[0].upper() + \".\" for word in name.split())\n";
pub const INITIALS_TESTS: &str = "\
from library.names import initials


def test_each_word_gives_a_letter():
    assert initials(\"north reading room\") == \"N.R.R.\"


def test_extra_spaces_are_ignored():
    assert initials(\"  Map   Store \") == \"M.S.\"
";

/// A green pytest project, committed on `main`.
pub fn library() -> Project {
    let project = Project::new();
    project
        .write(".gitignore", "__pycache__/\n.pytest_cache/\n.venv/\n")
        .write(
            "pyproject.toml",
            "[tool.pytest.ini_options]\npythonpath = [\".\"]\n",
        )
        .write("library/__init__.py", "")
        .write("library/fines.py", FINES)
        .write("tests/test_fines.py", FINES_TESTS)
        .commit();
    project
}

/// One test fails on `main`; the fix is one token.
pub fn off_by_one() -> Project {
    let project = library();
    project.replace("library/fines.py", "<=", "<").commit();
    project
}

/// Two tests fail on `main`; the fix is new code, beyond a search's reach.
pub fn unwritten_initials() -> Project {
    let project = library();
    project
        .write("library/names.py", INITIALS_UNWRITTEN)
        .write("tests/test_names.py", INITIALS_TESTS)
        .commit();
    project
}
