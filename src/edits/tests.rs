//! Each case gives faulty code and a repair that must be among its edits.

use super::*;
use crate::lang::Language;

fn variants(language: Language, code: &str, hints: &Hints) -> Vec<(String, Edit)> {
    let source = Source::parse(language, code);
    let editor = Editor::new(&source, hints).unwrap();
    let edits = Site::all(&source)
        .into_iter()
        .flat_map(|site| editor.edits(&site, &|_| 1.0));
    edits
        .map(|edit| {
            (
                [
                    &code[..edit.range.start],
                    &edit.text,
                    &code[edit.range.end..],
                ]
                .concat(),
                edit,
            )
        })
        .collect()
}

fn assert_repairs(language: Language, frame: &str, cases: &[(&str, &str, Form)]) {
    for (faulty, repaired, form) in cases {
        let all = variants(language, &frame.replace("BODY", faulty), &Hints::default());
        let found = all
            .iter()
            .find(|(code, _)| *code == frame.replace("BODY", repaired));
        assert_eq!(
            found.map(|(_, edit)| edit.form),
            Some(*form),
            "{faulty} -> {repaired}"
        );
    }
}

#[test]
fn python_has_the_common_forms_of_real_fixes() {
    let frame = "def scale(value, factor=1):\n    pass\n\ndef f(self, items, low, high, factor):\n    BODY\n";
    assert_repairs(
        Language::Python,
        frame,
        &[
            ("return low < high", "return low <= high", Form::Operator),
            (
                "return low is not high",
                "return low is high",
                Form::Operator,
            ),
            (
                "return low + high * 2",
                "return (low + high) * 2",
                Form::Operator,
            ),
            ("return items[low]", "return items[high]", Form::Name),
            (
                "return items[:low]",
                "return items[:low + 1]",
                Form::OffByOne,
            ),
            ("return low * 2", "return low * 3", Form::Number),
            ("return True", "return False", Form::Constant),
            (
                "return min(low, high)",
                "return max(low, high)",
                Form::Function,
            ),
            (
                "return items.lstrip()",
                "return items.strip()",
                Form::Function,
            ),
            (
                "return items.start, items.stop",
                "return items.stop, items.stop",
                Form::Attribute,
            ),
            (
                "return divmod(low, high)",
                "return divmod(high, low)",
                Form::Swap,
            ),
            (
                "return scale(low)",
                "return scale(low, factor=factor)",
                Form::AddArgument,
            ),
            ("return scale(low, high)", "return scale(low)", Form::Remove),
            ("return low - high", "return abs(low - high)", Form::Wrap),
            (
                "return items + low",
                "return (items + low).strip()",
                Form::AddMethod,
            ),
            (
                "return isinstance(items, list)",
                "return isinstance(items, (list, tuple))",
                Form::AddElement,
            ),
            (
                "if low: return 1",
                "if low is not None: return 1",
                Form::Retest,
            ),
            (
                "if low or high: return 1",
                "if (low or high) and items: return 1",
                Form::AddCondition,
            ),
            (
                "return items[0]",
                "if not items:\n        return None\n    return items[0]",
                Form::AddCondition,
            ),
            (
                "if items.head.ok(): pass",
                "if items.head and items.head.ok(): pass",
                Form::AddCondition,
            ),
            (
                "if low == 'a': return 'b'",
                "if low == 'a' or low == 'b': return 'b'",
                Form::AddCondition,
            ),
            (
                "return (low or high) and items",
                "return low and items",
                Form::Remove,
            ),
            (
                "return (os.A, os.B), os.C",
                "return (os.A, os.B, os.C), os.C",
                Form::AddElement,
            ),
            ("return items['naem']", "return items['name']", Form::Text),
            ("sorted(items)", "return sorted(items)", Form::Keyword),
            (
                "return re.match(r'a+', items)",
                "return re.match(r'a*', items)",
                Form::Text,
            ),
            (
                "for a in items:\n        low += a\n        return low",
                "for a in items:\n        low += a\n    return low",
                Form::Move,
            ),
        ],
    );
}

#[test]
fn what_is_defined_and_never_used_is_put_to_use() {
    assert_repairs(
        Language::Python,
        "class Box:\n    def _lookup(self, name, fallback):\n        pass\n\n    def __init__(self, width, height):\n        BODY\n",
        &[
            (
                "self.width = sizes.get(width, 0)",
                "self.width = self._lookup(width, 0)",
                Form::Function,
            ),
            (
                "self.width = width",
                "self.width = width\n        self.height = height",
                Form::AddStatement,
            ),
        ],
    );
    assert_repairs(
        Language::JavaScript,
        "function parse(key, flags) {\n  function isFlag(name) {}\n  BODY\n}\n",
        &[("return flags[key];", "return isFlag(key);", Form::Function)],
    );
}

#[test]
fn the_other_languages_share_the_forms() {
    let cases = [
        (
            "if (a < b) { return a; }",
            "if (a <= b) { return a; }",
            Form::Operator,
        ),
        ("return a + 1;", "return b + 1;", Form::Name),
    ];
    assert_repairs(
        Language::TypeScript,
        "function f(a: number, b: number) {\n  BODY\n}\n",
        &cases,
    );
    assert_repairs(
        Language::Rust,
        "fn f(a: u8, b: u8) -> u8 {\n    BODY\n}\n",
        &cases,
    );
    assert_repairs(
        Language::Go,
        "package p\n\nfunc f(a int, b int) int {\n\tBODY\n}\n",
        &cases,
    );
}

#[test]
fn a_literal_that_only_the_tests_have_is_marked() {
    let mut hints = Hints::default();
    hints.add_failure("assert 'Helo, Ada' == 'Hello, Ada'");
    let all = variants(
        Language::Python,
        "def greet(name):\n    return f'Helo, {name}'\n",
        &hints,
    );
    assert!(
        all.iter()
            .find(|(code, _)| code.contains("f'Hello, {name}'"))
            .unwrap()
            .1
            .from_tests
    );
}

#[test]
fn the_file_and_the_failure_say_which_addition_is_likeliest() {
    let mut hints = Hints::default();
    hints.add_failure("AttributeError: 'NoneType' object has no attribute 'city'");
    let cases = [
        (
            "def show(a, wide=False):\n    pass\n\ndef f(a, b):\n    return show(a)\n",
            Form::AddArgument,
            "show(a, wide=True)",
        ),
        (
            "def g(a):\n    return a in ('in', 'ft', 'yd', 'mi')\n\ndef f(a):\n    return a in ('in', 'ft', 'mi'), 'm'\n",
            Form::AddElement,
            "('in', 'ft', 'mi', 'yd')",
        ),
        (
            "def f(a, b):\n    if a.home.city == b.name:\n        pass\n",
            Form::AddCondition,
            "if a.home and a.home.city == b.name:",
        ),
    ];
    for (code, form, expected) in cases {
        let all = variants(Language::Python, code, &hints);
        let of_form = all.iter().filter(|(_, edit)| edit.form == form);
        let (likeliest, _) = of_form
            .max_by(|a, b| a.1.prior.total_cmp(&b.1.prior))
            .unwrap();
        assert!(likeliest.contains(expected), "{likeliest}");
    }
}

#[test]
fn a_handler_can_gain_all_the_errors_that_were_raised() {
    let mut hints = Hints::default();
    hints.add_failure("TypeError: not a number");
    hints.add_failure("OverflowError: too large");
    let code =
        "def f(a):\n    try:\n        return int(a)\n    except ValueError:\n        return 0\n";
    let all = variants(Language::Python, code, &hints);
    let wanted = "except (ValueError, TypeError, OverflowError):";
    assert!(all.iter().any(|(code, _)| code.contains(wanted)));
}

#[test]
fn added_lines_end_as_the_file_s_lines_do() {
    let all = variants(
        Language::Python,
        "def f(é):\r\n    x = 'ü'\r\n    return é[0]\r\n",
        &Hints::default(),
    );
    assert!(all.iter().any(|(code, _)| code.lines().count() > 3));
    assert!(
        all.iter()
            .all(|(code, _)| code.matches('\n').count() == code.matches("\r\n").count())
    );
}
