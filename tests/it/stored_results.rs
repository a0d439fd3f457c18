//! What stored results spare the stop hook, and that no verdict changes for it.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::harness::{BINARY, Project};
use crate::samples::library;

/// The hook's answer, and how many tests it ran with the change and without it. Reruns do not count.
fn stop(project: &Project, flags: &[&str]) -> (Value, u64) {
    project.write("../events.jsonl", "");
    // A conversation of its own, so that no count of blocks and no approval carries over.
    let event = json!({ "session_id": format!("{:?}", std::time::Instant::now()) });
    let args = [&["hook", "stop", "--events=../events.jsonl"], flags].concat();
    let answer = project.run(BINARY, &args, &event.to_string()).json();
    let events = project.read("../events.jsonl");
    let events = events.lines().map(|line| line.parse::<Value>().unwrap());
    let runs = events.filter(|it| it["event"] == "tests_selected");
    (answer, runs.map(|it| it["ran"].as_u64().unwrap()).sum())
}

/// Each way in which a test can depend on a file without the obvious call.
#[rustfmt::skip]
const SHOP: &[(&str, &str)] = &[
    ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['.']\nfilterwarnings = ['default']\n"),
    ("shop/__init__.py", "from . import prices, rates, text\n"),
    ("shop/rates.json", "{\"tax\": 20}\n"),
    ("shop/rates.py", "\
import functools, json, pathlib

HERE = pathlib.Path(__file__).parent
LIMITS = {'weight': 30}
_zones = None

def read(name):
    return json.loads((HERE / name).read_text())

def tax():
    return read('rates.json')['tax']

def load_fees():
    return {'near': 2, 'far': 9}

@functools.lru_cache
def fees():
    return load_fees()

def load_zones():
    return ['north', 'south']

def zones():
    global _zones
    if _zones is None:
        _zones = load_zones()
    return _zones

def is_closed():
    return (HERE / 'closed').exists()
"),
    ("shop/prices.py", "\
import warnings
from . import rates

FREE_FROM = 50

def double(amount):
    return amount * 2

def shipping(total):
    return 0 if total >= FREE_FROM else 5

def stock():
    return ['pen', 'ink']

def old_total():
    warnings.warn('old')
    return 1
"),
    ("shop/text.py", "\
def greeting():
    '''Greets.'''
    return 'hello'

def farewell():
    return 'bye'
"),
    ("shop/late.py", "def width():\n    return 8\n\nWIDTH = width()\n"),
    ("tests/conftest.py", "\
import pytest, shop

@pytest.fixture(scope='session')
def stock():
    return shop.prices.stock()
"),
    ("tests/test_a.py", "\
import shop

def test_double(): assert shop.prices.double(4) == 8
def test_tax(): assert shop.rates.tax() == 20
def test_near(): assert shop.rates.fees()['near'] == 2
def test_north(): assert shop.rates.zones()[0] == 'north'
def test_pen(stock): assert stock[0] == 'pen'
def test_greeting(): assert shop.text.greeting() == 'hello'
def test_farewell(): assert shop.text.farewell()
def test_late():
    import shop.late
    assert shop.late.WIDTH
"),
    ("tests/test_b.py", "\
import subprocess, sys, shop

def test_far(): assert shop.rates.fees()['far'] == 9
def test_south(): assert shop.rates.zones()[1] == 'south'
def test_ink(stock): assert stock[1] == 'ink'
def test_shipping(): assert shop.prices.shipping(50) == 0
def test_help(): assert shop.text.greeting.__doc__ == 'Greets.'
def test_limit(): assert shop.rates.LIMITS['weight'] == 30
def test_open(): assert not shop.rates.is_closed()
def test_old(): assert shop.prices.old_total() == 1
def test_width():
    from shop.late import WIDTH
    assert WIDTH == 8
def test_program():
    subprocess.run([sys.executable, '-c', 'import shop; assert shop.text.farewell() == \"bye\"'], check=True)
"),
];

/// A file, and a text in it with its replacement. With no text, the file comes; with no replacement, it goes.
type Edit = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
const FAULTS: &[Edit] = &[
    ("shop/prices.py", "amount * 2", "amount * 3"),
    ("shop/prices.py", "= 50", "= 60"),
    ("shop/prices.py", "'ink'", "'nib'"),
    ("shop/prices.py", "def double(amount):\n", "def double(amount):\n    rates.LIMITS.update(weight=1)\n"),
    ("shop/rates.json", "20", "21"),
    ("shop/rates.json", "tax", ""),
    ("shop/rates.py", "'far': 9", "'far': 7"),
    ("shop/rates.py", "'south'", "'east'"),
    ("shop/text.py", "Greets.", "Waves."),
    ("shop/text.py", "'bye'", "'ciao'"),
    ("shop/late.py", "return 8", "return 9"),
    ("shop/closed", "", "today\n"),
    ("tests/test_0.py", "", "import shop\nshop.prices.FREE_FROM = 99\n"),
    ("pyproject.toml", "'default'", "'error'"),
];

#[rustfmt::skip]
const HARMLESS: &[Edit] = &[
    ("shop/prices.py", "total >= FREE_FROM", "FREE_FROM <= total"),
    ("shop/text.py", "return 'hello'", "return 'hel' + 'lo'"),
    ("shop/rates.json", "}", " }"),
    ("shop/rates.py", "'north', ", "'north',  "),
    ("shop/spare.py", "", "SPARE = 1\n"),
    ("tests/test_c.py", "", "import shop\n\ndef test_nothing(): assert shop.prices.double(0) == 0\n"),
];

fn shop() -> Project {
    let project = Project::new();
    project.write(".gitignore", "__pycache__/\n.pytest_cache/\n*.local\n");
    for (file, text) in SHOP {
        project.write(file, text);
    }
    project.commit().branch();
    project
}

fn apply(project: &Project, &(file, old, new): &Edit) {
    match (old, new) {
        ("", _) => project.write(file, new),
        (_, "") => project.remove(file),
        _ => project.replace(file, old, new),
    };
}

#[test]
fn after_random_edits_the_hook_gives_the_verdict_of_a_full_run() {
    compare_the_hook_with_full_runs(8);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_after_every_edit_in_random_order_the_hook_gives_the_verdict_of_a_full_run() {
    let fewest_run = compare_the_hook_with_full_runs(FAULTS.len() + HARMLESS.len());
    assert!(fewest_run <= 2, "at least {fewest_run} tests ran each time");
}

/// Makes `count` random edits, and returns the fewest tests that the hook ran to pass one.
fn compare_the_hook_with_full_runs(count: usize) -> u64 {
    let seed: u8 = std::env::var("SEED").map_or(1, |it| it.parse().unwrap());
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let edits = Just([FAULTS, HARMLESS].concat()).prop_shuffle();
    let edits = edits.new_tree(&mut TestRunner::new_with_rng(Default::default(), rng));
    let project = shop();
    project.write("shop/notes.py", "");
    assert_eq!(stop(&project, &[]).0, json!({}));
    let mut fewest_run = u64::MAX;
    for edit in edits.unwrap().current().into_iter().take(count) {
        project.git(&["add", "-A"]);
        apply(&project, &edit);
        let full_run = project.run(
            "python",
            &["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"],
            "",
        );
        assert_eq!(
            full_run.code != 0,
            FAULTS.contains(&edit),
            "{edit:?}: {}",
            full_run.stdout
        );
        let (answer, ran) = stop(&project, &[]);
        if full_run.code == 0 {
            assert_eq!(answer, json!({}), "{edit:?}");
            fewest_run = fewest_run.min(ran);
            continue;
        }
        let failure = full_run
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix("FAILED "));
        let failure = failure.unwrap().split(' ').next().unwrap();
        assert!(
            answer["reason"].to_string().contains(failure),
            "{edit:?}: {answer}"
        );
        project.git(&["checkout", "-q", "."]);
        project.git(&["clean", "-qf"]);
    }
    fewest_run
}

#[test]
fn stored_results_count_only_while_they_and_the_ignored_files_are_intact() {
    let project = shop();
    apply(&project, &HARMLESS[0]);
    assert_eq!(
        (stop(&project, &[]).0, stop(&project, &[]).1),
        (json!({}), 0)
    );
    project.commit();
    assert_eq!(stop(&project, &[]).1, 0);
    for entry in std::fs::read_dir(project.root.join(".git/regreen/results")).unwrap() {
        let file = entry.unwrap().path();
        let text = std::fs::read_to_string(&file).unwrap();
        std::fs::write(file, text.replace("test_tax", "test_fax")).unwrap();
    }
    assert!(stop(&project, &[]).1 >= 18);
    project.write("settings.local", "tax = 5\n");
    assert!(stop(&project, &[]).1 >= 18);
}

/// Its first test uses up the time that any test of the base gets. `test_z.py` is named after no module.
pub fn slow_library(last_tests: &str) -> Project {
    let project = library();
    let slow = "import time\n\ndef test_slow():\n    time.sleep(0.6)\n";
    project
        .write("tests/test_a.py", slow)
        .write("tests/test_z.py", last_tests);
    project.write(
        "library/desk.py",
        "def _hours():\n    return 8\n\ndef hours():\n    return _hours()\n",
    );
    project.commit().branch();
    project
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn at_its_deadline_the_hook_says_so_and_later_goes_on_from_there() {
    let test = "import time, pytest\n\n@pytest.mark.parametrize('n', range(40))\ndef test_slow(n):\n    time.sleep(0.3)\n";
    let project = slow_library(test);
    project.replace("library/fines.py", "minutes * pace", "pace * minutes");
    let first = stop(&project, &["--deadline=11s"]).0["systemMessage"].to_string();
    assert!(first.contains("its deadline came after"), "{first}");
    let is_done = |_: &usize| stop(&project, &["--deadline=11s"]).0 == json!({});
    assert!((0..8).find(is_done).is_some());
}

/// Two modules with a test each. An edit to one runs its test alone, and a fault there is caught.
fn exercise_imports(project: &Project, file: &str) {
    project.commit().branch().replace(file, "1 + 1", "2 + 0");
    assert_eq!(stop(project, &[]).0, json!({}));
    project.replace(file, "2 + 0", "0 + 2");
    assert_eq!(stop(project, &[]), (json!({}), 1));
    project.replace(file, "0 + 2", "0 + 3");
    assert_eq!(stop(project, &[]).0["decision"], "block");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn in_go_an_edit_reaches_the_packages_that_import_it() {
    let project = Project::new();
    project.write("go.mod", "module example.com/shop\n\ngo 1.19\n");
    for name in ["cart", "mail"] {
        let test = "import \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two() != 2 {\n\t\tt.Fail()\n\t}\n}\n";
        project
            .write(
                &format!("{name}/two.go"),
                format!("package {name}\n\nfunc Two() int {{ return 1 + 1 }}\n"),
            )
            .write(
                &format!("{name}/two_test.go"),
                format!("package {name}\n\n{test}"),
            );
    }
    exercise_imports(&project, "cart/two.go");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn in_javascript_an_edit_reaches_the_files_that_import_it() {
    exercise_javascript("node --test", "const { it } = require('node:test');");
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_under_jest_and_vitest_an_edit_reaches_the_files_that_import_it() {
    exercise_javascript("jest", "");
    exercise_javascript("vitest run --globals", "");
}

fn exercise_javascript(command: &str, header: &str) {
    let modules = std::env::var("REGREEN_TEST_NODE_MODULES").expect("run scripts/test");
    let project = Project::new();
    std::os::unix::fs::symlink(&modules, project.root.join("node_modules")).unwrap();
    let manifest = json!({ "scripts": { "test": command } });
    project
        .write(".gitignore", "node_modules\n")
        .write("package.json", manifest.to_string());
    for name in ["cart", "mail"] {
        let check = format!("require('assert').equal(require('./{name}').two(), 2)");
        project
            .write(&format!("{name}.js"), "exports.two = () => 1 + 1;\n")
            .write(
                &format!("{name}.test.js"),
                format!("{header}\nit('is two', () => {check});\n"),
            );
    }
    exercise_imports(&project, "cart.js");
}
