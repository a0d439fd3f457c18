//! Reads test code: its cases, their assertions, the examples that they hold, and how a change weakens them.

mod assertion;
mod case;
mod edit;
mod embedded;
mod example;
mod mock;
mod profile;
mod subject;
mod weakening;

pub(crate) use assertion::assertions;
pub(crate) use case::{Case, cases};
pub(crate) use edit::{CaseEdit, only_swaps_expected_values};
pub(crate) use embedded::{doc_examples, doc_examples_as_tests, embedded_tests};
pub(crate) use example::{Example, data_rows, examples, table_rows};
pub(crate) use mock::checked_calls;
pub(crate) use profile::can_fail;
pub(crate) use subject::{Inventory, Retired};
pub(crate) use weakening::{Weakened, Weakening, test_cases, weakened};

use crate::lang::spec::assertion::Assertion;
pub(crate) use crate::lang::spec::testing::marks_on;
