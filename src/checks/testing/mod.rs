//! Reads test code: its cases, their assertions, the examples that they hold, and how a change weakens them.

mod assertion;
mod case;
mod embedded;
mod example;
mod stand_in;
mod subject;
mod weakening;

pub(crate) use assertion::{Assertion, assertions};
pub(crate) use case::{Case, cases, marks_on};
pub(crate) use embedded::{doc_examples, embedded_tests};
pub(crate) use example::{Example, data_rows, examples};
pub(crate) use weakening::{Weakened, Weakening, test_cases, weakened};
