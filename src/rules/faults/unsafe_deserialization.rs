//! Formats whose loader can run code.

use crate::lang::{Call, Language, ancestors};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::UnsafeDeserialization,
    severity: Severity::Critical,
    summary: "Loading pickle, unrestricted YAML or Java object streams.",
    advice: "Use a format that holds only data, such as JSON, or `yaml.safe_load`.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let of_bytes = [
        "pickle.loads",
        "_pickle.loads",
        "dill.loads",
        "marshal.loads",
        "jsonpickle.decode",
        "yaml.unsafe_load",
        "node-serialize.unserialize",
    ];
    let of_streams = [
        "pickle.load",
        "dill.load",
        "*ObjectInputStream.readObject",
        "*XMLDecoder.readObject",
    ];
    let hit = || {
        Hit::at(
            document,
            call.node,
            format!(
                "`{}` can run code that is hidden in its input.",
                call.method
            ),
        )
    };
    let origin = || {
        call.args
            .first()
            .map_or(Taint::Unknown, |data| document.origin(*data))
    };
    if call.is(&["yaml.load", "yaml.load_all"]) && document.is(Language::Python) {
        let loader = call.argument(1, "Loader").map(|it| document.text_of(it));
        let name = loader.map(|it| it.rsplit('.').next().unwrap_or(it));
        if !matches!(name, None | Some("Loader" | "CLoader" | "UnsafeLoader"))
            || document.text.contains("ruamel")
        {
            return None;
        }
        let safe = format!(
            "yaml.safe_{}({})",
            call.method,
            document.text_of(*call.args.first()?)
        );
        let hit = hit().graded(origin().severity()?);
        return Some(if document.text_of(call.node).starts_with("yaml.") {
            hit.replacing(call.node, safe)
        } else {
            hit
        });
    }
    if call.is(&of_bytes) {
        return (!document.text_of(call.node).contains("dumps("))
            .then(|| Some(hit().graded(origin().severity()?)))?;
    }
    // A class's own `readObject` is the other end of someone else's decision.
    let own_hook = || {
        ancestors(call.node).any(|it| {
            it.kind() == "method_declaration" && document.field(it, "name") == Some("readObject")
        })
    };
    (call.is(&of_streams) && !own_hook()).then(|| {
        hit().graded(if origin() == Taint::Request {
            Severity::Critical
        } else {
            Severity::Major
        })
    })
}

#[test]
fn finds_loaders_that_can_run_code() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import pickle\npickle.loads(request.data)"),
            ("a.py", "import yaml\nyaml.load(text, Loader=yaml.Loader)"),
            ("A.java", "new ObjectInputStream(in).readObject();"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import pickle\npickle.loads(pickle.dumps(x))"),
            (
                "a.py",
                "import yaml\nyaml.load(text, Loader=yaml.SafeLoader)",
            ),
            ("a.js", "const yaml = require(\"yaml\"); yaml.load(text)"),
        ],
    );
}
