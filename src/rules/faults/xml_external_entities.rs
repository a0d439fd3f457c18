//! XML parsers told to load external entities.

use crate::lang::Call;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::XmlExternalEntities,
    severity: Severity::Major,
    summary: "An XML parser told to resolve external entities.",
    advice: "Leave entity resolution off.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if !matches!(
        call.method,
        "XMLParser" | "parseXml" | "parseXmlString" | "setFeature"
    ) {
        return None;
    }
    let code = document.text_of(call.node).replace([' ', '\n'], "");
    let settings = [
        "resolve_entities=True",
        "noent:true",
        "feature_external_ges,True",
        "external-general-entities\",true",
    ];
    settings.iter().any(|it| code.contains(it)).then(|| {
        Hit::at(
            document,
            call.node,
            "A document can make this parser read local files.",
        )
    })
}

#[test]
fn finds_entity_resolution_switched_on() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "etree.XMLParser(resolve_entities=True)"),
            ("a.js", "xml.parseXml(text, { noent: true })"),
        ],
    );
    must_not_match(
        &RULE,
        &[("a.py", "etree.XMLParser(resolve_entities=False)")],
    );
}
