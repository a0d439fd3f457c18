//! The parts that every page is made of. A page loads nothing and runs no script; its filters are CSS.

use crate::render::terminal::inert;
use crate::report::{Finding, Severity};

const STYLE: &str = include_str!("page.css");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

pub(super) fn escape(text: &str) -> String {
    inert(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Text in which `backticks` mark code.
pub(super) fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escape(text);
    }
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            code(part)
        } else {
            escape(part)
        }
    };
    text.split('`').enumerate().map(part).collect()
}

pub(super) fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

pub(super) fn pre(text: &str) -> String {
    format!("<pre>{}</pre>", escape(text.trim_end()))
}

/// `tone` is a severity's name, `good` or `plain`.
pub(super) fn badge(tone: &str, text: &str) -> String {
    format!("<span class=\"badge {tone}\">{}</span>", escape(text))
}

/// Items are HTML. An empty list gives nothing.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: String = items
        .into_iter()
        .map(|item| format!("<li>{item}</li>\n"))
        .collect();
    if items.is_empty() {
        items
    } else {
        format!("<ul class=\"list\">\n{items}</ul>\n")
    }
}

/// `body` is HTML. An empty one gives nothing.
pub(super) fn section(title: &str, body: String) -> String {
    if body.is_empty() {
        body
    } else {
        format!("<h2>{}</h2>\n{body}", escape(title))
    }
}

pub(super) struct Page<'a> {
    pub command: &'static str,
    /// A tone and a word.
    pub status: (&'static str, &'a str),
    pub summary: &'a str,
    pub facts: Vec<(&'static str, Option<String>)>,
    pub errors: &'a [String],
    pub findings: &'a [Finding],
    /// HTML.
    pub body: String,
}

impl Page<'_> {
    pub fn render(&self) -> String {
        let fact = |(name, value): &(&str, Option<String>)| {
            Some(format!(
                "<div><dt>{name}</dt><dd>{}</dd></div>",
                escape(value.as_ref()?)
            ))
        };
        let facts: String = self.facts.iter().filter_map(fact).collect();
        let errors = list(
            self.errors
                .iter()
                .map(|error| format!("{} {}", badge("critical", "error"), prose(error))),
        );
        let (command, (tone, status)) = (self.command, self.status);
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>regreen {command}: {}</title>\n<style>\n{STYLE}</style>\n<body>\n\
             <header><h1>regreen {command} {}</h1>\n<p>{}</p>\n<dl>{facts}</dl></header>\n{}<main>\n{}{}</main>\n</body>\n</html>\n",
            escape(status),
            badge(tone, status),
            prose(self.summary),
            self.filters(),
            section("Errors", errors),
            self.body,
        )
    }

    fn filters(&self) -> String {
        if self.findings.is_empty() {
            return String::new();
        }
        let option = |id: &str, state: &str, label: &str| {
            format!("<label><input type=\"checkbox\" id=\"{id}\"{state}> {label}</label>\n")
        };
        let of_severity = |severity: &Severity| {
            let number = self
                .findings
                .iter()
                .filter(|it| it.severity == *severity)
                .count();
            (number > 0).then(|| {
                option(
                    severity.name(),
                    " checked",
                    &badge(severity.name(), &format!("{number} {severity}")),
                )
            })
        };
        let mut options: String = Severity::ALL.iter().filter_map(of_severity).collect();
        if self.findings.iter().any(|it| it.evidence.is_some()) {
            options += &option("proven", "", "Only proven");
        }
        format!(
            "<nav aria-label=\"Filters\">\n{options}{}</nav>\n",
            option("flagged", "", "Only files with findings")
        )
    }
}
