//! Values spliced into SQL.

use crate::lang::Call;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::SqlInjection,
    severity: Severity::Critical,
    summary: "A value spliced into the text of a SQL statement.",
    advice: "Write a placeholder in the statement and pass the value as a parameter.",
    check: Check::Call(check),
};

const RUNNERS: [&str; 22] = [
    "execute",
    "executemany",
    "executescript",
    "execute_batch",
    "exec",
    "execcontext",
    "query",
    "querycontext",
    "queryrow",
    "queryrowcontext",
    "query_row",
    "query_as",
    "raw",
    "text",
    "read_sql",
    "prepare",
    "preparestatement",
    "executequery",
    "executeupdate",
    "createquery",
    "createnativequery",
    "$queryrawunsafe",
];

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if !RUNNERS
        .iter()
        .any(|name| name.eq_ignore_ascii_case(call.method))
    {
        return None;
    }
    // Go passes a context first.
    let statement = call
        .args
        .get(usize::from(call.method.ends_with("Context")))?;
    let tagged = call.node.child_by_field_name("arguments") == Some(*statement);
    let sql = document.composed(*statement);
    let text = sql.text.to_ascii_uppercase();
    let verbs = [
        ("SELECT", "FROM"),
        ("INSERT", "INTO"),
        ("UPDATE", "SET"),
        ("DELETE", "FROM"),
    ];
    if tagged
        || !verbs.iter().any(|(verb, then)| {
            text.split_once(verb)
                .is_some_and(|(_, rest)| rest.contains(then))
        })
    {
        return None;
    }
    let graded = sql.values.iter().filter_map(|(at, code, origin)| {
        let before = text[..*at].trim_end();
        let quoted = before.matches('\'').count() % 2 == 1;
        let compared = ["=", "<", ">", " LIKE"]
            .iter()
            .any(|sign| before.ends_with(sign));
        let listed = before.ends_with(['(', ','])
            && (before.contains("VALUES") || before.ends_with(" IN ("));
        let marks = ["placeholder", "marks", "'?'", "\"?\"", "%s"]
            .iter()
            .any(|it| code.to_lowercase().contains(it));
        // Elsewhere it is the name of a table or a column, which no parameter can stand for.
        let severity = match origin {
            Taint::Request => Severity::Critical,
            Taint::Unknown if quoted => Severity::Critical,
            _ if quoted || !marks && (compared || listed && *origin == Taint::Parameter) => {
                origin.severity()?
            }
            _ => return None,
        };
        Some((severity, code))
    });
    let (severity, code) = graded.max_by_key(|(severity, _)| *severity)?;
    Some(
        Hit::at(
            document,
            call.node,
            format!("SQL injection: `{code}` is spliced into the statement."),
        )
        .graded(severity),
    )
}

#[test]
fn finds_spliced_values_but_not_parameters_or_table_names() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "db.execute(f\"SELECT * FROM t WHERE a = '{name}'\")",
            ),
            (
                "a.py",
                "def f(n):\n q = \"SELECT a FROM t\"\n q += \" WHERE id = %s\" % n\n c.execute(q)",
            ),
            (
                "a.py",
                "c.execute(\"DELETE FROM t WHERE id = {}\".format(n))",
            ),
            (
                "a.ts",
                "db.query(`SELECT * FROM t ORDER BY ${req.query.by}`)",
            ),
            (
                "a.go",
                "q := fmt.Sprintf(\"SELECT a FROM t WHERE b = '%s'\", b)\ndb.QueryContext(ctx, q)",
            ),
            (
                "a.rs",
                "sqlx::query(&format!(\"DELETE FROM t WHERE a = '{a}'\"));",
            ),
            (
                "A.java",
                "st.executeQuery(\"SELECT a FROM t WHERE b = '\" + b + \"'\");",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "db.execute(\"SELECT * FROM t WHERE a = %s\", (name,))",
            ),
            (
                "a.py",
                "db.execute(f\"SELECT * FROM {table} WHERE a = {int(a)} AND b > {LIMIT}\")",
            ),
            (
                "a.py",
                "db.execute(f\"SELECT * FROM t WHERE a IN ({marks})\", ids)",
            ),
            ("a.js", "db.query(sql`SELECT * FROM t WHERE a = ${a}`)"),
            (
                "a.go",
                "db.Query(fmt.Sprintf(\"SELECT a FROM t WHERE b = %d\", b))",
            ),
        ],
    );
}
