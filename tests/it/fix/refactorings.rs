//! Refactorings that the change began.

use super::fix;
use crate::harness::Project;
use crate::samples::{FINES, library};

const DESK: &str = "\
from library import fines
from library.fines import fine, pages_read


def owed(days, sittings):
    return fine(days_late=days), pages_read(sittings), fines.pages_read([])


def other(pages_read):
    return pages_read
";

fn with_a_caller() -> Project {
    let project = library();
    let test = "from library.desk import owed\n\n\ndef test_owed():\n    assert owed(9, [(2, 3)]) == (25, 6, 0)\n";
    project
        .write("library/desk.py", DESK)
        .write("tests/test_desk.py", test)
        .commit();
    project
}

fn rename(project: &Project, paths: &[&str], old: &str, new: &str) {
    for path in paths {
        project.write(path, project.read(path).replace(old, new));
    }
}

#[test]
fn a_rename_reaches_each_use_and_no_namesake() {
    let project = with_a_caller();
    rename(&project, &["library/fines.py"], "pages_read", "pages");
    let before = project.state();
    assert_eq!(
        fix(&project, &[], "outdated")["alternatives"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(project.state(), before);

    rename(&project, &["tests/test_fines.py"], "pages_read", "pages");
    assert_eq!(fix(&project, &[], "fixed")["engine"], "refactor");
    assert_eq!(
        project.read("library/desk.py"),
        DESK.replacen("pages_read", "pages", 3)
    );
}

#[test]
fn a_moved_function_is_imported_from_its_new_module() {
    let project = with_a_caller();
    let (stays, moves) = FINES.split_at(FINES.find("def pages_read").unwrap());
    project
        .write("library/fines.py", stays)
        .write("library/reading.py", moves)
        .replace(
            "tests/test_fines.py",
            ", pages_read\n",
            "\nfrom library.reading import pages_read\n",
        );
    fix(&project, &[], "fixed");
    let expected = DESK
        .replacen(
            ", pages_read\n",
            "\nfrom library.reading import pages_read\n",
            1,
        )
        .replace("fines.pages_read", "pages_read");
    assert_eq!(project.read("library/desk.py"), expected);
}

#[test]
fn a_renamed_file_is_imported_by_its_new_name() {
    let project = with_a_caller();
    project.git(&["mv", "library/fines.py", "library/dues.py"]);
    rename(
        &project,
        &["tests/test_fines.py"],
        "library.fines",
        "library.dues",
    );
    fix(&project, &[], "fixed");
    assert_eq!(
        project.read("library/desk.py"),
        DESK.replace("fines", "dues")
    );
}

#[test]
fn a_renamed_parameter_is_followed_in_keyword_arguments() {
    let project = with_a_caller();
    rename(&project, &["library/fines.py"], "days_late", "overdue");
    fix(&project, &[], "fixed");
    assert_eq!(
        project.read("library/desk.py"),
        DESK.replace("days_late", "overdue")
    );
}

#[test]
fn a_lookalike_or_a_parameter_with_another_meaning_is_only_suggested() {
    let project = with_a_caller();
    rename(&project, &["library/fines.py"], "days_late", "weeks");
    project.replace(
        "library/fines.py",
        "    if weeks",
        "    assert weeks >= 0\n    if weeks",
    );
    fix(&project, &[], "suggested");

    let project = Project::new();
    project
        .write(
            "roles.py",
            "def is_staff(user):\n    return user.get('role') == 'staff'\n",
        )
        .write(
            "desk.py",
            "import roles\n\n\ndef may_lend(user):\n    return roles.is_staff(user)\n",
        )
        .write(
            "test_desk.py",
            "from desk import may_lend\n\n\ndef test_stranger():\n    assert not may_lend({})\n",
        )
        .commit();
    rename(&project, &["roles.py"], "staff", "guest");
    fix(&project, &[], "suggested");
}

#[test]
fn a_rust_method_and_its_reordered_parameters() {
    let project = Project::new();
    let desk = "use crate::fines::Loan;\n\npub fn owed(days: u32) -> u32 {\n    Loan(days).fine() + crate::fines::fee(2, true)\n}\n";
    project
        .write(".gitignore", "target\nCargo.lock\n")
        .write("Cargo.toml", "[package]\nname = \"library\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n")
        .write("src/lib.rs", "pub mod desk;\npub mod fines;\n\n#[test]\nfn owed() {\n    assert_eq!(desk::owed(4), 22);\n}\n")
        .write("src/desk.rs", desk)
        .write("src/fines.rs", "pub struct Loan(pub u32);\n\nimpl Loan {\n    pub fn fine(&self) -> u32 {\n        self.0 * 5\n    }\n}\n\npub fn fee(base: u32, is_late: bool) -> u32 {\n    base * u32::from(is_late)\n}\n")
        .commit()
        .replace("src/fines.rs", "fn fine", "fn penalty")
        .replace("src/fines.rs", "base: u32, is_late: bool", "is_late: bool, base: u32");
    fix(&project, &[], "fixed");
    assert_eq!(
        project.read("src/desk.rs"),
        desk.replace(".fine(", ".penalty(")
            .replace("2, true", "true, 2")
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_go_rename_and_an_import_left_unused() {
    let project = Project::new();
    let desk = "package library\n\nfunc Owed() int { return fine(4) }\n";
    project
        .write("go.mod", "module library\n\ngo 1.19\n")
        .write("fines.go", "package library\n\nimport \"math\"\n\nfunc fine(days int) int { return 5 * days }\n\nfunc Cap() int { return int(math.Abs(90)) }\n")
        .write("desk.go", desk)
        .write("desk_test.go", "package library\n\nimport \"testing\"\n\nfunc TestOwed(t *testing.T) {\n\tif Owed() != 20 {\n\t\tt.Fail()\n\t}\n}\n")
        .commit()
        .replace("fines.go", "fine(", "penalty(")
        .replace("fines.go", "int(math.Abs(90))", "90");
    fix(&project, &[], "fixed");
    assert_eq!(project.read("desk.go"), desk.replace("fine(", "penalty("));
    assert!(!project.read("fines.go").contains("math"));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_function_that_moves_between_javascript_files() {
    let project = Project::new();
    let (fine, fee) = (
        "export const fine = (days) => days * 5;\n",
        "export const fee = () => 2;\n",
    );
    let owed = "\nexport const owed = (days) => fine(days) + fee();\n";
    project
        .write("package.json", r#"{"type": "module", "scripts": {"test": "node --test"}}"#)
        .write("src/fines.js", [fine, fee].concat())
        .write("src/desk.js", format!("import {{ fee, fine }} from './fines.js';\n{owed}"))
        .write("desk.test.js", "import assert from 'node:assert';\nimport test from 'node:test';\nimport { owed } from './src/desk.js';\ntest('owed', () => assert.equal(owed(4), 22));\n")
        .commit()
        .write("src/fines.js", fine)
        .write("src/money/fees.js", fee);
    fix(&project, &[], "fixed");
    let imports = "import { fine } from './fines.js';\nimport { fee } from './money/fees.js';\n";
    assert_eq!(project.read("src/desk.js"), [imports, owed].concat());
}

#[test]
fn a_method_s_rename_reaches_subclasses_and_no_other_class() {
    let project = library();
    let base = "class Loan:\n    def due_day(self):\n        return 14\n\n\nclass Visit:\n    def due_day(self):\n        return 1\n";
    let heirs = "from library.loans import Loan\n\n\nclass Short(Loan):\n    def warning_day(self):\n        return self.due_day() - 2\n\n\n\
                 class Long(Loan):\n    def due_day(self):\n        return super().due_day() * 2\n";
    let test = "from library.kinds import Short\n\n\ndef test_warning():\n    assert Short().warning_day() == 12\n";
    project
        .write("library/loans.py", base)
        .write("library/kinds.py", heirs)
        .write("tests/test_kinds.py", test)
        .commit();
    let renamed = base.replacen("due_day", "last_day", 1);
    fix(project.write("library/loans.py", &renamed), &[], "fixed");
    assert_eq!(
        project.read("library/kinds.py"),
        heirs.replace("due_day", "last_day")
    );
    assert_eq!(project.read("library/loans.py"), renamed);
}
