//! The rules that a review applies: leaks, injection and well-known bugs.

mod assert_on_tuple;
mod assignment_in_condition;
mod blocking_in_async;
mod changed_while_iterated;
mod code_injection;
mod command_injection;
pub(crate) mod conflict_marker;
mod constant_alternative;
mod debug_server;
mod debugger_left_in;
mod defer_before_check;
mod discarded_result;
mod duplicate_condition;
mod duplicate_definition;
mod duplicate_key;
mod guard_dropped_at_once;
mod guessable_secret;
mod hidden_direction_mark;
mod html_injection;
mod identical_operands;
mod identity_of_literal;
mod impossible_typeof;
mod index_past_end;
mod insecure_temp_file;
mod jwt_unverified;
mod missing_await;
mod mutable_default;
mod nan_comparison;
mod path_traversal;
mod return_in_finally;
pub(crate) mod secret;
mod self_assignment;
mod sql_injection;
mod swallowed_error;
mod tls_verification_off;
mod unlock_deferred_in_loop;
mod unreachable_code;
mod unsafe_deserialization;
mod weak_crypto;
mod workflow_injection;
mod world_writable;
mod xml_external_entities;

use super::Rule;

pub(crate) static EVERYWHERE: &[&Rule] = &[
    &assert_on_tuple::RULE,
    &conflict_marker::RULE,
    &debugger_left_in::RULE,
    &duplicate_definition::RULE,
    &secret::RULE,
    &workflow_injection::RULE,
];

/// Tests do these things on purpose.
pub(crate) static OUTSIDE_TESTS: &[&Rule] = &[
    &assignment_in_condition::RULE,
    &blocking_in_async::RULE,
    &changed_while_iterated::RULE,
    &code_injection::RULE,
    &command_injection::RULE,
    &constant_alternative::RULE,
    &debug_server::RULE,
    &defer_before_check::RULE,
    &discarded_result::RULE,
    &duplicate_condition::RULE,
    &duplicate_key::RULE,
    &guard_dropped_at_once::RULE,
    &guessable_secret::RULE,
    &hidden_direction_mark::RULE,
    &html_injection::RULE,
    &identical_operands::RULE,
    &identity_of_literal::RULE,
    &impossible_typeof::RULE,
    &index_past_end::RULE,
    &insecure_temp_file::RULE,
    &jwt_unverified::RULE,
    &missing_await::RULE,
    &mutable_default::RULE,
    &nan_comparison::RULE,
    &path_traversal::RULE,
    &return_in_finally::RULE,
    &self_assignment::RULE,
    &sql_injection::RULE,
    &swallowed_error::RULE,
    &tls_verification_off::RULE,
    &unlock_deferred_in_loop::RULE,
    &unreachable_code::RULE,
    &unsafe_deserialization::RULE,
    &weak_crypto::RULE,
    &world_writable::RULE,
    &xml_external_entities::RULE,
];
