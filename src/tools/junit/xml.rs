//! Reads JUnit XML, in the dialects of Surefire, Gradle, pytest, PHPUnit, RSpec, nextest and their kin.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::testing::tally::MAX_MESSAGE_BYTES;
use crate::testing::{Outcome, TestResult};
use crate::text::{self, clip};

#[derive(Debug, Default)]
pub(crate) struct Case {
    pub class: String,
    /// Its id is the bare name.
    pub result: TestResult,
    pub printed: String,
}

impl Case {
    pub fn into_result(self) -> TestResult {
        let id = if self.class.is_empty() {
            self.result.id
        } else {
            format!("{}::{}", self.class, self.result.id)
        };
        TestResult {
            id,
            message: clip(self.result.message.trim(), MAX_MESSAGE_BYTES).into_owned(),
            ..self.result
        }
    }

    fn open(tag: &BytesStart, suite: &str) -> Self {
        let skipped = attribute(tag, "status")
            .is_some_and(|status| ["notrun", "skipped", "disabled"].contains(&&*status));
        let seconds =
            attribute(tag, "time").and_then(|time| time.replace(',', "").parse::<f64>().ok());
        let result = TestResult {
            id: attribute(tag, "name").unwrap_or_default(),
            outcome: if skipped {
                Outcome::Skipped
            } else {
                Outcome::Passed
            },
            file: attribute(tag, "file"),
            line: attribute(tag, "line")
                .and_then(|line| line.parse().ok())
                .filter(|line| *line > 0),
            seconds: seconds
                .filter(|seconds| (0.0..1e6).contains(seconds))
                .unwrap_or(0.0),
            ..TestResult::default()
        };
        Self {
            class: attribute(tag, "classname").unwrap_or_else(|| suite.into()),
            result,
            printed: String::new(),
        }
    }
}

/// Fails on a file that is cut off, is not a report, or counts failures that it does not list.
pub(crate) fn cases(bytes: &[u8]) -> Result<Vec<Case>, String> {
    let text = text::decode(bytes).ok_or("it is not text")?;
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let (mut cases, mut open, mut suite) = (Vec::<Case>::new(), Vec::<String>::new(), None);
    let mut counts_failures = false;
    loop {
        let content = match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) => {
                let name = String::from_utf8_lossy(tag.local_name().as_ref().as_ref()).into_owned();
                let case = cases
                    .last_mut()
                    .filter(|_| open.last().is_some_and(|parent| parent == "testcase"));
                match (name.as_str(), case) {
                    ("testsuite" | "testsuites", _) => {
                        suite = Some(attribute(&tag, "name").unwrap_or_default());
                        let count =
                            |key| attribute(&tag, key).and_then(|count| count.parse::<u64>().ok());
                        counts_failures |= count("failures").max(count("errors")) > Some(0);
                    }
                    ("testcase", _) => {
                        cases.push(Case::open(&tag, suite.as_deref().unwrap_or_default()))
                    }
                    ("failure" | "error", Some(case)) => {
                        case.result.outcome = Outcome::Failed;
                        case.result.message +=
                            &(attribute(&tag, "message").unwrap_or_default() + "\n");
                    }
                    ("skipped", Some(case)) => {
                        case.result.outcome = case.result.outcome.max(Outcome::Skipped)
                    }
                    _ => {}
                }
                open.push(name);
                continue;
            }
            Event::End(_) => {
                open.pop();
                continue;
            }
            Event::Text(text) => String::from_utf8_lossy(text.as_ref().as_ref()).into_owned(),
            Event::CData(text) => String::from_utf8_lossy(text.as_ref().as_ref()).into_owned(),
            Event::GeneralRef(name) => unescape(&format!(
                "&{};",
                String::from_utf8_lossy(name.as_ref().as_ref())
            )),
            Event::Eof => break,
            _ => continue,
        };
        match (
            &open.iter().map(String::as_str).collect::<Vec<_>>()[..],
            cases.last_mut(),
        ) {
            ([.., "testcase", "failure" | "error"], Some(case)) => case.result.message += &content,
            ([.., "testcase", "system-out" | "system-err"], Some(case)) => case.printed += &content,
            _ => {}
        }
    }
    if !open.is_empty() {
        Err("it is cut off".into())
    } else if suite.is_none() && cases.is_empty() {
        Err("it has no <testsuite>".into())
    } else if counts_failures
        && !cases
            .iter()
            .any(|case| case.result.outcome == Outcome::Failed)
    {
        Err("it counts failures and lists none".into())
    } else {
        Ok(cases)
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(unescape(&String::from_utf8_lossy(
        tag.try_get_attribute(name).ok()??.value.as_ref().as_ref(),
    )))
}

/// Only the standard entities: those that a document defines are never expanded.
fn unescape(text: &str) -> String {
    quick_xml::escape::unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = r#"<?xml version="1.0"?><testsuites><testsuite name="S" failures="1">
        <testcase classname="a.B" name="x &lt; 1" time="1,000.5"/>
        <testcase name="broken"><error message="no">at <![CDATA[<here>]]> &amp; there</error></testcase>
        <testcase name="later"><skipped/></testcase><testcase name="retried"><flakyFailure/></testcase>
        </testsuite></testsuites>"#;

    #[test]
    fn a_report_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> = format!("\u{feff}{REPORT}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            REPORT.into(),
            format!("\u{feff}{}", REPORT.replace('\n', "\r\n")).into_bytes(),
            utf16,
        ] {
            let results: Vec<_> = cases(&bytes)
                .unwrap()
                .into_iter()
                .map(Case::into_result)
                .collect();
            let found: Vec<_> = results
                .iter()
                .map(|result| (result.id.as_str(), result.outcome))
                .collect();
            let (passed, failed, skipped) = (Outcome::Passed, Outcome::Failed, Outcome::Skipped);
            assert_eq!(
                found,
                [
                    ("a.B::x < 1", passed),
                    ("S::broken", failed),
                    ("S::later", skipped),
                    ("S::retried", passed)
                ]
            );
            assert_eq!(
                (results[0].seconds, results[1].message.as_str()),
                (1000.5, "no\nat <here> & there")
            );
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        #[test]
        fn a_damaged_report_gives_no_time_that_would_break_a_clock(report in crate::fuzz::text(REPORT)) {
            for result in cases(report.as_bytes()).unwrap_or_default().into_iter().map(Case::into_result) {
                assert!(std::time::Duration::try_from_secs_f64(100.0 * result.seconds).is_ok());
            }
        }
    }

    #[test]
    fn no_part_of_a_report_passes_for_a_whole_one() {
        assert!((0..REPORT.len()).all(|length| cases(&REPORT.as_bytes()[..length]).is_err()));
        assert!(cases(br#"<testsuite errors="1"><testcase name="a"/></testsuite>"#).is_err());
    }
}
