//! `regreen schema`.

use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use schemars::{JsonSchema, Schema};

use super::flags::Format;
use super::output::{Exit, Invoked, Report, to_json};
use crate::config::Settings;
use crate::report;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The command whose report to describe, or `config` for regreen.toml
    command: Subject,
}

#[derive(Clone, Copy, ValueEnum)]
enum Subject {
    Fix,
    Apply,
    Undo,
    Review,
    Verify,
    Gate,
    Runs,
    Stats,
    Dismiss,
    Memory,
    Doctor,
    Init,
    Rules,
    Config,
}

pub(super) fn run(args: &Args, invoked: &Invoked) -> Exit {
    invoked.report(|| {
        Ok(match args.command {
            Subject::Review => of_report::<report::ReviewReport>(),
            Subject::Fix => of_report::<report::FixReport>(),
            Subject::Apply | Subject::Undo => of_report::<super::apply::Written>(),
            Subject::Verify => of_report::<report::Verdict>(),
            Subject::Gate => of_report::<report::GateReport>(),
            Subject::Runs => of_report::<super::runs::PastRuns>(),
            Subject::Stats => of_report::<crate::store::Stats>(),
            Subject::Dismiss => of_report::<super::dismiss::Listed>(),
            Subject::Memory => of_report::<Vec<report::Memory>>(),
            Subject::Doctor => of_report::<crate::doctor::Checkup>(),
            Subject::Init => of_report::<crate::init::Setup>(),
            Subject::Rules => of_report::<super::rules::Pages>(),
            Subject::Config => schemars::schema_for!(Settings),
        })
    })
}

/// Describes what is written, where a field that may be null is still always present.
pub(super) fn of_report<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12()
        .for_serialize()
        // Validators warn of each format that JSON Schema does not define, such as `uint`.
        .with_transform(RestrictFormats::default())
        .into_generator()
        .into_root_schema_for::<T>()
}

impl Report for Schema {
    fn render(&self, _: Format) -> String {
        to_json(self)
    }
}

#[test]
fn a_report_s_schema_names_no_format_that_json_schema_lacks() {
    let schema = to_json(&of_report::<report::FixReport>());
    assert!(schema.contains("\"integer\"") && !schema.contains("\"uint"));
}
