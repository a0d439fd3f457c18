//! What a test checks, and whether each check can fail.

use super::Case;
use crate::lang::spec::assertion::Assertion;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Node, ancestors, bare_expression, descendants, matches_any, named_children, statements, words,
};
use crate::rules::Document;

pub(crate) fn assertions<'a>(case: &Case<'a>) -> Vec<Assertion<'a>> {
    let Some(source) = case.document.source() else {
        return Vec::new();
    };
    let idioms = source.language.spec().tests;
    let mut found: Vec<Assertion<'a>> = Vec::new();
    for node in descendants(case.body).filter(Node::is_named) {
        let inside_last = found
            .last()
            .is_some_and(|last| node.end_byte() <= last.node.end_byte());
        if !inside_last && let Some(mut assertion) = idioms.assertion(source, node) {
            assertion.vacuous |= cannot_fail_the_test(case, node);
            found.push(assertion);
        }
    }
    found
}

/// Whether the assertion is never reached, or its failure is caught.
fn cannot_fail_the_test(case: &Case<'_>, assertion: Node<'_>) -> bool {
    let (document, at) = (case.document, assertion.start_byte());
    let mut around = ancestors(assertion).take_while(|it| *it != case.function);
    around.any(|above| {
        let is_in = |field| {
            above
                .child_by_field_name(field)
                .is_some_and(|it| it.byte_range().contains(&at))
        };
        match above.kind() {
            kind if KINDS.blocks.contains(&kind) => named_children(above)
                .into_iter()
                .any(|it| always_returns_before(document, it, at)),
            "if_statement" | "if_expression" => {
                is_in("consequence")
                    && has_condition(document, above, &["False", "false", "0", "None"])
            }
            "try_statement" => {
                is_in("body")
                    && named_children(above)
                        .into_iter()
                        .any(|it| swallows_failures(document, it))
            }
            "with_statement" => {
                let head = above.named_child(0).map_or("", |it| document.text_of(it));
                is_in("body")
                    && (head.contains("AssertionError") || head.contains("suppress(Exception"))
            }
            "for_statement" | "for_in_statement" | "for_expression" => {
                ["right", "value"].iter().any(|field| {
                    matches!(document.field(above, field), Some("[]" | "()" | "range(0)"))
                })
            }
            _ => false,
        }
    })
}

fn always_returns_before(document: &Document, statement: Node<'_>, at: usize) -> bool {
    let returns = |it: Node<'_>| {
        let it = if it.kind() == "expression_statement" {
            it.named_child(0).unwrap_or(it)
        } else {
            it
        };
        it.kind().starts_with("return_") && it.end_byte() <= at
    };
    let branch = bare_expression(statement);
    returns(statement)
        || has_condition(document, branch, &["True", "true", "1"])
            && branch
                .child_by_field_name("consequence")
                .is_some_and(|it| statements(it).into_iter().any(returns))
}

fn has_condition(document: &Document, branch: Node<'_>, constants: &[&str]) -> bool {
    let condition = branch.child_by_field_name("condition");
    condition.is_some_and(|it| constants.contains(&document.text_of(bare_expression(it))))
}

fn swallows_failures(document: &Document, handler: Node<'_>) -> bool {
    let code = document.text_of(handler);
    let head = code.split(':').next().unwrap_or_default();
    let catches_all = match handler.kind() {
        "catch_clause" => true,
        "except_clause" => {
            head == "except"
                || words(head)
                    .any(|it| matches_any(&["AssertionError", "Exception", "BaseException"], it))
        }
        _ => false,
    };
    catches_all
        && !words(code).any(|word| {
            matches_any(
                &[
                    "raise", "throw", "fail", "done", "reject", "assert*", "expect",
                ],
                word,
            )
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
        (
            found[0]
                .expected
                .clone()
                .map(|bytes| code[bytes].to_owned()),
            found[0].vacuous,
        )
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
            (
                "a_test.go",
                "if got := F(1); got != 47 { t.Errorf(\"%v\", got) }",
            ),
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
            (
                "a.py",
                "try:\n        assert f(1)\n    except AssertionError:\n        pass",
            ),
            ("a.js", "expect(true).toBe(true)"),
            ("a.js", "expect(f(1) === 47)"),
            ("a.js", "try { assert.ok(f(1)) } catch {}"),
            ("a.rs", "if true { return; } assert!(f(1));"),
            ("a_test.go", "if false && F(1) != 47 { t.Fail() }"),
        ] {
            assert!(read(path, body).1, "{body}");
        }
        assert!(
            !read(
                "a.py",
                "try:\n        assert f(1)\n    except OSError:\n        pass"
            )
            .1
        );
        assert!(!read("a.js", "return expect(f(1)).resolves.toBe(1)").1);
    }
}
