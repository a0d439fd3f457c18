//! Reads test code: its cases, their assertions, the examples that they hold, and how a change weakens them.

mod assertion;
mod case;
mod embedded;
mod example;
mod profile;
mod stand_in;
mod subject;
mod weakening;

use assertion::Assertion;
pub(crate) use assertion::assertions;
pub(crate) use case::{Case, cases, marks_on};
pub(crate) use embedded::{doc_examples, embedded_tests};
pub(crate) use example::{Example, data_rows, examples, table_rows};
pub(crate) use subject::Inventory;
pub(crate) use weakening::{Weakened, Weakening, test_cases, weakened};
