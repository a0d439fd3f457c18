//! What a test checks, and whether each check can fail.

use std::ops::Range;

use super::Case;
use crate::lang::{
    Call, Language, Node, ancestors, bare_expression, descendants, listed, named_children, statements, words,
};
use crate::rules::Document;

pub(crate) struct Assertion<'a> {
    pub node: Node<'a>,
    /// The bytes that hold what is checked, without a failure message.
    pub checked: Range<usize>,
    /// The bytes of the value that something must equal.
    pub expected: Option<Range<usize>>,
    /// It is always true, never reached, or its failure is caught.
    pub vacuous: bool,
}

const CHECKERS: &str =
    "assert* Assert* _assert* debug_assert* expect* check* _check* verify* fail raises warns";
const EQUALITIES: &str = "assertEqual assertEquals assertListEqual assertDictEqual assertTupleEqual \
    assertMultiLineEqual assert_equal assert_eq equal equals strictEqual deepEqual deepStrictEqual Equal eql";
const MATCHERS: &str = "toBe toEqual toStrictEqual equal equals eql";
const TRUTHS: &str = "assert assertTrue ok True";

pub(crate) fn assertions<'a>(case: &Case<'a>) -> Vec<Assertion<'a>> {
    let document = case.document;
    let mut found: Vec<Assertion<'a>> = Vec::new();
    for node in descendants(case.body).filter(Node::is_named) {
        let inside_last = found.last().is_some_and(|last| node.end_byte() <= last.node.end_byte());
        if !inside_last && let Some(mut assertion) = assertion_at(document, node) {
            assertion.vacuous |= cannot_fail_the_test(case, node);
            found.push(assertion);
        }
    }
    found
}

fn assertion_at<'a>(document: &'a Document, node: Node<'a>) -> Option<Assertion<'a>> {
    if node.kind() == "assert_statement" {
        return Some(of_condition(document, node, node.named_child(0)?));
    }
    if node.kind() == "if_statement" && document.is(Language::Go) {
        let fails = |it: Node<'_>| {
            document.call(bare_expression(it)).is_some_and(|call| listed("Error* Fatal* Fail*", call.method))
        };
        statements(node.child_by_field_name("consequence")?).into_iter().any(fails).then_some(())?;
        let condition = node.child_by_field_name("condition")?;
        let unequal = document.field(condition, "operator") == Some("!=");
        let code = document.text_of(condition);
        return Some(Assertion {
            node,
            checked: node.start_byte()..condition.end_byte(),
            expected: condition.child_by_field_name("right").filter(|_| unequal).map(|it| it.byte_range()),
            vacuous: code == "false" || code.starts_with("false &&") || code.ends_with("&& false"),
        });
    }
    let call = document.call(node)?;
    let root = words(document.text_of(node)).next()?;
    let is_checker = listed(CHECKERS, call.method)
        && (call.method != "expect" || call.receiver.is_none() && !document.is(Language::Rust))
        || listed("expect assert assertThat", root)
        || document.is(Language::Go)
            && listed("require t", root)
            && !listed("Run Log* Helper Parallel Cleanup TempDir Set* Skip*", call.method)
        || call.is(&["assert.*", "assert/strict.*", "chai.assert.*"])
        || document.is(Language::Rust) && listed("unwrap unwrap_err expect_err panic", call.method);
    is_checker.then(|| of_call(document, &call, root))
}

fn of_condition<'a>(document: &Document, node: Node<'a>, condition: Node<'a>) -> Assertion<'a> {
    let condition = bare_expression(condition);
    let operator = condition.child(1).map(|it| it.kind());
    match named_children(condition)[..] {
        [left, right] if matches!(operator, Some("==" | "===")) => {
            of_equality(document, node, left.byte_range(), right.byte_range())
        }
        _ => Assertion {
            node,
            checked: condition.byte_range(),
            expected: None,
            vacuous: is_always_true(document, condition),
        },
    }
}

fn is_always_true(document: &Document, condition: Node<'_>) -> bool {
    let mut pending = vec![condition];
    while let Some(node) = pending.pop().map(bare_expression) {
        let code = document.text_of(node);
        if matches!(document.field(node, "operator"), Some("or" | "||")) {
            pending.extend(named_children(node));
        } else if listed("True true 1 ...", code)
            || code == "not False"
            || matches!(node.kind(), "tuple" | "string")
        {
            return true;
        }
    }
    false
}

fn of_equality<'a>(
    document: &Document,
    node: Node<'a>,
    first: Range<usize>,
    second: Range<usize>,
) -> Assertion<'a> {
    let [a, b] = [&first, &second].map(|side| document.text[side.clone()].trim());
    let is_value = |code: &str| {
        code.starts_with(|c: char| c.is_ascii_digit() || "\"'[{-".contains(c)) && !code.ends_with(')')
    };
    let swapped =
        !is_value(b) && (is_value(a) || !a.contains('(') && b.contains('(') && listed("expect* want*", a));
    Assertion {
        node,
        checked: first.start.min(second.start)..first.end.max(second.end),
        // Comparing two calls can be a real check, as of a cache or a singleton; see `weakening`.
        vacuous: a == b && !a.contains('(') || is_value(a) && is_value(b),
        expected: Some(if swapped { first } else { second }),
    }
}

fn of_call<'a>(document: &'a Document, call: &Call<'a>, root: &str) -> Assertion<'a> {
    let node = call.node;
    let mut operands: Vec<Range<usize>> = match node.kind() {
        "macro_invocation" => macro_arguments(node),
        _ => call.args.iter().map(Node::byte_range).collect(),
    };
    if document.is(Language::Go) && root != "t" && !operands.is_empty() {
        operands.remove(0);
    }
    let subject = descendants(node)
        .filter_map(|it| document.call(it))
        .find(|it| it.method == "expect" && it.node != node);
    let subject = subject.filter(|_| root == "expect").and_then(|it| it.args.first().map(Node::byte_range));
    let negated = call
        .receiver
        .is_some_and(|it| document.text_of(it).rsplit(')').next().is_some_and(|tail| tail.contains("not")));
    match (subject, &operands[..]) {
        (Some(subject), [expected]) if listed(MATCHERS, call.method) && !negated => {
            of_equality(document, node, subject, expected.clone())
        }
        (None, [first, second, ..]) if listed(EQUALITIES, call.method) => {
            of_equality(document, node, first.clone(), second.clone())
        }
        (None, [first, ..]) if listed(TRUTHS, call.method) && node.kind() == "macro_invocation" => {
            let code = document.text[first.clone()].trim();
            let vacuous = code == "true" || code.starts_with("true ||") || code.ends_with("|| true");
            Assertion { node, checked: first.clone(), expected: None, vacuous }
        }
        (None, [_, ..]) if listed(TRUTHS, call.method) && !document.is(Language::Go) => {
            of_condition(document, node, call.args[0])
        }
        (subject, _) => {
            // `expect(x)` with no matcher checks nothing.
            let vacuous = subject.is_some_and(|it| listed("true 1", &document.text[it]))
                || call.method == "expect"
                    && node.parent().is_some_and(|it| it.kind() == "expression_statement")
                    && document.is_script();
            Assertion { node, checked: node.byte_range(), expected: None, vacuous }
        }
    }
}

fn macro_arguments(invocation: Node<'_>) -> Vec<Range<usize>> {
    let Some(tree) = named_children(invocation).pop() else { return Vec::new() };
    let tokens: Vec<Node<'_>> = tree.children(&mut tree.walk()).collect();
    let inner = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let arguments = inner.split(|token| token.kind() == ",");
    arguments.filter_map(|run| Some(run.first()?.start_byte()..run.last()?.end_byte())).collect()
}

fn cannot_fail_the_test(case: &Case<'_>, assertion: Node<'_>) -> bool {
    let document = case.document;
    let holds =
        |part: Option<Node<'_>>| part.is_some_and(|it| it.byte_range().contains(&assertion.start_byte()));
    let leaves = |it: Node<'_>| {
        let it = if it.kind() == "expression_statement" { it.named_child(0).unwrap_or(it) } else { it };
        it.kind().starts_with("return_") && it.end_byte() <= assertion.start_byte()
    };
    let is_constant = |it: Node<'_>, values| {
        it.child_by_field_name("condition")
            .is_some_and(|it| listed(values, document.text_of(bare_expression(it))))
    };
    let always_leaves = |it: Node<'_>| {
        leaves(it)
            || is_constant(bare_expression(it), "True true 1")
                && bare_expression(it)
                    .child_by_field_name("consequence")
                    .is_some_and(|it| statements(it).into_iter().any(leaves))
    };
    let swallows = |handler: Node<'_>| {
        let code: Vec<&str> = words(document.text_of(handler)).collect();
        let head = document.text_of(handler).split(':').next().unwrap_or_default();
        let catches_all = handler.kind() == "catch_clause"
            || head == "except"
            || words(head).any(|it| listed("AssertionError Exception BaseException", it));
        listed("except_clause catch_clause", handler.kind())
            && catches_all
            && !code.iter().any(|word| listed("raise throw fail done reject assert* expect", word))
    };
    ancestors(assertion).take_while(|it| *it != case.function).any(|above| match above.kind() {
        "block" | "statement_block" | "statement_list" => {
            named_children(above).into_iter().any(always_leaves)
        }
        "if_statement" | "if_expression" => {
            holds(above.child_by_field_name("consequence")) && is_constant(above, "False false 0 None")
        }
        "try_statement" => {
            holds(above.child_by_field_name("body")) && named_children(above).into_iter().any(swallows)
        }
        "with_statement" => {
            let head = above.named_child(0).map_or("", |it| document.text_of(it));
            holds(above.child_by_field_name("body"))
                && (head.contains("AssertionError") || head.contains("suppress(Exception"))
        }
        "for_statement" | "for_in_statement" | "for_expression" => ["right", "value"]
            .iter()
            .any(|field| matches!(document.field(above, field), Some("[]" | "()" | "range(0)"))),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::testing::cases;

    /// The one assertion's expected value, and whether it is vacuous.
    fn read(path: &str, body: &str) -> (Option<String>, bool) {
        let code = match path {
            "a.py" => format!("def test_a():\n    {body}\n"),
            "a.js" => format!("it('a', () => {{ {body} }})"),
            "a.rs" => format!("#[test]\nfn a() {{ {body} }}"),
            _ => format!("package a\nfunc TestA(t *testing.T) {{\n{body}\n}}"),
        };
        let document = Document::new(path, &*code);
        let found = assertions(&cases(&document)[0]);
        assert_eq!(found.len(), 1, "{body}");
        (found[0].expected.clone().map(|bytes| code[bytes].to_owned()), found[0].vacuous)
    }

    #[test]
    fn the_expected_value_is_found_on_either_side() {
        for (path, body) in [
            ("a.py", "assert f(1) == 47, 'why'"),
            ("a.py", "self.assertEqual(47, f(1))"),
            ("a.js", "expect(f(1)).toBe(47)"),
            ("a.js", "expect(f(1)).to.deep.equal(47)"),
            ("a.js", "assert.strictEqual(f(1), 47)"),
            ("a.rs", "assert_eq!(f(1, 2), 47, \"why\");"),
            ("a_test.go", "if got := F(1); got != 47 { t.Errorf(\"%v\", got) }"),
            ("a_test.go", "require.Equal(t, 47, F(1))"),
        ] {
            assert_eq!(read(path, body), (Some("47".into()), false), "{body}");
        }
        assert_eq!(read("a.js", "expect(f(1)).not.toBe(47)"), (None, false));
    }

    #[test]
    fn a_check_that_cannot_fail_is_vacuous() {
        for (path, body) in [
            ("a.py", "assert f(1) == 47 or True"),
            ("a.py", "assert (f(1) == 47, 'why')"),
            ("a.py", "assert 47 == 47"),
            ("a.py", "return\n    assert f(1)"),
            ("a.py", "if False:\n        assert f(1)"),
            ("a.py", "try:\n        assert f(1)\n    except AssertionError:\n        pass"),
            ("a.js", "expect(true).toBe(true)"),
            ("a.js", "expect(f(1) === 47)"),
            ("a.js", "try { assert.ok(f(1)) } catch {}"),
            ("a.rs", "if true { return; } assert!(f(1));"),
            ("a_test.go", "if false && F(1) != 47 { t.Fail() }"),
        ] {
            assert!(read(path, body).1, "{body}");
        }
        assert!(!read("a.py", "try:\n        assert f(1)\n    except OSError:\n        pass").1);
        assert!(!read("a.js", "return expect(f(1)).resolves.toBe(1)").1);
    }
}
