//! The numbers that steer fault localisation and search.
//!
//! An edit's prior is the [`rate`] of its form as the [`counts`] correct it, times the factors of its [`place`], times
//! its share of the [`weight`] of all that could go there. The weights of a language's own templates stand beside
//! them, in its `edits.rs`. `docs/benchmarks.md` says how to measure a change to any of these.

/// The chance that the fix of a statement has this form at one place. Rates follow how often each form
/// occurs among real one-statement fixes (the TSSB-3M study), divided by how many places a typical
/// statement has for it. Those of another attribute and of moving any value by one are a third of that,
/// since such edits pass by luck more often than they are the fix.
pub(crate) mod rate {
    /// No edit's prior is higher, which lets a search put off the sites that cannot compete yet.
    pub const MAX_PRIOR: f32 = 0.25;

    // Operators
    pub const DROP_UNARY_OPERATOR: f32 = 0.03;
    pub const OTHER_ASSIGNMENT_OPERATOR: f32 = 0.004;
    pub const OTHER_OPERATOR: f32 = 0.1;
    pub const SWAP_OPERANDS: f32 = 0.01;
    pub const DROP_OPERAND: f32 = 0.012;
    pub const DROP_PLUS_ONE: f32 = 0.06;
    pub const DROP_PARENTHESES: f32 = 0.004;
    pub const REGROUP: f32 = 0.012;

    // Numbers and constants
    pub const OTHER_TRUTH_VALUE: f32 = 0.1;
    pub const OTHER_CONSTANT: f32 = 0.015;
    pub const OTHER_NUMBER: f32 = 0.1;

    // Strings
    pub const OTHER_STRING: f32 = 0.03;
    pub const TYPO_IN_STRING: f32 = 0.015;
    pub const EXPECTED_STRING: f32 = 0.02;
    pub const DIGIT_IN_STRING: f32 = 0.015;
    pub const EDIT_REGEX: f32 = 0.08;

    // Names
    pub const OTHER_METHOD: f32 = 0.07;
    pub const OTHER_ATTRIBUTE: f32 = 0.025;
    pub const OTHER_GLOBAL_NAME: f32 = 0.05;
    pub const VARIABLE_FOR_FUNCTION: f32 = 0.005;
    pub const OTHER_TARGET: f32 = 0.02;
    pub const VARIABLE_FOR_SELF: f32 = 0.01;
    pub const OTHER_VARIABLE: f32 = 0.07;
    pub const VARIABLE_FOR_EXPRESSION: f32 = 0.012;
    pub const OTHER_EXPRESSION: f32 = 0.008;
    pub const LITERAL_FOR_VALUE: f32 = 0.003;
    pub const RENAME_THROUGHOUT: f32 = 0.015;
    pub const EXCHANGE_NAMES: f32 = 0.002;
    pub const CALL_UNUSED_FUNCTION: f32 = 0.08;

    // Arguments and elements
    pub const APPEND_ARGUMENT: f32 = 0.07;
    pub const PREPEND_ARGUMENT: f32 = 0.006;
    pub const REARRANGE_ARGUMENTS: f32 = 0.025;
    pub const UNWRAP_CALL: f32 = 0.012;
    pub const APPEND_ELEMENT: f32 = 0.08;
    pub const REARRANGE_ELEMENTS: f32 = 0.012;
    pub const DROP_MEMBER_OR_INDEX: f32 = 0.005;

    // Additions to a value
    pub const WRAP_IN_CALL: f32 = 0.035;
    pub const ADD_METHOD: f32 = 0.03;
    pub const INDEX_OFF_BY_ONE: f32 = 0.04;
    pub const VALUE_OFF_BY_ONE: f32 = 0.005;
    pub const NEGATE_NUMBER: f32 = 0.002;
    pub const ADD_OPERAND: f32 = 0.012;

    // Conditions
    pub const NEGATE_CONDITION: f32 = 0.02;
    pub const NEGATE_COMPARISON_OR_RESULT: f32 = 0.002;
    pub const RETEST: f32 = 0.04;
    pub const ADD_AND: f32 = 0.03;
    pub const ADD_OR: f32 = 0.025;
    pub const ADD_COMPARED_CASE: f32 = 0.05;
    pub const ADD_NULL_CHECK: f32 = 0.15;
    pub const OTHER_CONDITION: f32 = 0.006;

    // Statements
    pub const OTHER_KEYWORD: f32 = 0.01;
    pub const EMPTY_BLOCK: f32 = 0.003;
    pub const REMOVE_STATEMENT: f32 = 0.008;
    pub const SWAP_STATEMENTS: f32 = 0.006;
    pub const RETURN_LAST_VALUE: f32 = 0.05;
    pub const RETURN_EARLIER_VALUE: f32 = 0.004;
    pub const ASSIGN_DISCARDED_VALUE: f32 = 0.01;
    pub const STATEMENT_BEFORE: f32 = 0.02;
    pub const STATEMENT_AFTER: f32 = 0.015;
    pub const KEEP_PARAMETER: f32 = 0.2;
    pub const EARLY_EXIT_AT_TOP: f32 = 0.09;
    pub const EARLY_EXIT: f32 = 0.02;
    pub const MAKE_CONDITIONAL: f32 = 0.01;
    pub const EARLY_EXIT_ON_NULL: f32 = 0.15;
    pub const SKIP_ON_NULL: f32 = 0.03;

    // Forms that only some languages have
    pub const WIDEN_TO_TUPLE: f32 = 0.08;
    pub const SPREAD_ARGUMENT: f32 = 0.002;
    pub const ADD_AWAIT: f32 = 0.03;
    pub const ELIF_TO_IF: f32 = 0.008;
    pub const IF_TO_ELIF: f32 = 0.015;
    pub const OTHER_YIELD: f32 = 0.02;
    pub const RETURN_A_VALUE: f32 = 0.04;
    pub const OTHER_ARGUMENT_KEYWORD: f32 = 0.02;
    pub const SWAP_ALTERNATIVES: f32 = 0.015;
    pub const DROP_ALTERNATIVE: f32 = 0.006;
    pub const INDEX_TO_GET: f32 = 0.015;
    pub const LIST_OR_GENERATOR: f32 = 0.01;
    pub const INTERPOLATE_STRING: f32 = 0.02;
    pub const OTHER_SLICE: f32 = 0.03;
    pub const REINDENT: f32 = 0.012;
    pub const ADD_IMPORT: f32 = 0.25;
}

/// How the rates fare on the open Python faults of `bench/corpus`. The slow test in `edits/counting.rs` counts them
/// again, and prints the table when it is out of date.
pub(crate) mod counts {
    use crate::lang::spec::edits::Form;

    /// Each form, how many of the maintainers' fixes have it, and how many the rates would expect.
    pub const FIXES: &[(Form, f32, f32)] = &[
        (Form::AddArgument, 3.0, 2.0),
        (Form::AddCondition, 5.0, 2.2),
        (Form::AddElement, 2.0, 0.8),
        (Form::AddMethod, 1.0, 3.7),
        (Form::AddOperand, 2.0, 1.3),
        (Form::AddStatement, 4.0, 1.1),
        (Form::Attribute, 0.0, 1.4),
        (Form::Constant, 0.0, 0.1),
        (Form::Function, 4.0, 2.8),
        (Form::Keyword, 0.0, 0.2),
        (Form::Move, 0.0, 0.2),
        (Form::Name, 2.0, 6.3),
        (Form::Negate, 0.0, 0.6),
        (Form::Number, 0.0, 0.9),
        (Form::OffByOne, 0.0, 0.6),
        (Form::Operand, 3.0, 4.9),
        (Form::Operator, 0.0, 1.9),
        (Form::Remove, 5.0, 1.8),
        (Form::Retest, 0.0, 0.3),
        (Form::Swap, 0.0, 0.4),
        (Form::Text, 2.0, 2.1),
        (Form::Wrap, 7.0, 4.5),
    ];
    /// The rates count for as much as this many fixes of each form. They rest on far more cases, and these faults
    /// were all released, so they lack the slips that tests catch at once.
    const WEIGHT_OF_RATES: f32 = 15.0;

    pub fn correction(form: Form) -> f32 {
        let counted = FIXES.iter().find(|(it, ..)| *it == form);
        counted.map_or(1.0, |(_, found, expected)| {
            (found + WEIGHT_OF_RATES) / (expected + WEIGHT_OF_RATES)
        })
    }
}

/// Factors on the rates at one place in a statement.
pub(crate) mod place {
    /// Code that already stands elsewhere in the file is this much likelier than code that does not.
    pub const FAMILIAR: f32 = 3.0;
    pub const LIKELY_TYPO: f32 = 4.0;
    pub const DISCARDED_VALUE: f32 = 0.05;
    pub const PART_OF_CONDITION: f32 = 0.3;
    /// With more slots than this, each gets less.
    pub const SLOTS_OF_SHORT_STATEMENT: f32 = 10.0;
    pub const LIST_ELEMENT: f32 = 0.3;
    /// A parameter is mostly kept right after the one that is declared before it.
    pub const OUT_OF_ORDER: f32 = 0.1;
}

/// How a form's rate is shared out among its choices. A choice with no entry weighs 1.
pub(crate) mod weight {
    // Operators
    /// Any other operator weighs 1, over its distance in their list.
    pub const OTHER_STRICTNESS: f32 = 5.0;
    pub const MIRRORED_OPERATOR: f32 = 0.67;
    pub const MEMBERSHIP_FOR_EQUALITY: f32 = 0.2;
    pub const ORDERING_OF_TEXTS: f32 = 0.02;

    // Numbers and constants
    pub const ADJACENT_INTEGER: f32 = 6.0;
    pub const ZERO_OR_ONE: f32 = 2.0;
    pub const NEGATED_INTEGER: f32 = 1.5;
    pub const SCALED_INTEGER: f32 = 0.7;
    pub const COMMON_INTEGER: f32 = 0.1;
    pub const NEAR_HEX_NUMBER: f32 = 2.0;
    pub const NEAR_FLOAT: f32 = 2.0;
    pub const NUMBER_OF_FUNCTION: f32 = 1.5;
    pub const NUMBER_OF_FILE: f32 = 0.2;
    pub const NUMBER_OF_TESTS: f32 = 0.2;

    // Strings
    pub const STRING_OF_FILE: f32 = 0.3;
    pub const ADDED_SEPARATOR: f32 = 0.15;
    pub const OTHER_SEPARATOR: f32 = 0.3;
    pub const SWAPPED_LETTERS: f32 = 0.3;
    pub const EXPECTED_DIFFERENCE: f32 = 30.0;
    pub const REGEX_ANCHOR: f32 = 3.0;
    pub const REGEX_MIX_UP: f32 = 2.0;
    pub const REGEX_REPETITION: f32 = 0.5;
    pub const REGEX_CLASS_MEMBER: f32 = 0.2;

    // Names
    pub const MEMBER_OF_OTHER_RECEIVER: f32 = 0.12;
    pub const MEMBER_OF_OTHER_USAGE: f32 = 0.3;
    pub const DEFINED_NAME: f32 = 0.4;
    pub const CALLED_NAME: f32 = 0.2;
    pub const OTHER_TYPE: f32 = 0.4;
    pub const EXPECTED_ERROR: f32 = 8.0;
    pub const LITERAL_OF_FUNCTION: f32 = 0.5;
    pub const RELATED_NAME: f32 = 4.0;
    pub const TRANSPOSED: f32 = 4.0;
    pub const UNUSED_PRIVATE_FUNCTION: f32 = 20.0;

    // Arguments and elements
    pub const VARIABLE_ARGUMENT: f32 = 0.6;
    pub const COMMON_LITERAL_ARGUMENT: f32 = 0.4;
    pub const NEARBY_LITERAL_ARGUMENT: f32 = 0.15;
    pub const WELL_KNOWN_ARGUMENT: f32 = 2.0;
    pub const ARGUMENT_OF_OTHER_CALL: f32 = 2.0;
    pub const VARIABLE_NAMED_AS_PARAMETER: f32 = 8.0;
    pub const VARIABLE_AS_KEYWORD: f32 = 0.5;
    pub const SPREAD_ARGUMENTS: f32 = 2.0;
    pub const VARIABLE_FOR_PARAMETER: f32 = 0.1;
    pub const FLIPPED_FLAG: f32 = 8.0;
    pub const LITERAL_FOR_PARAMETER: f32 = 0.4;
    pub const VARIABLE_ELEMENT: f32 = 0.3;
    pub const COMMON_LITERAL_ELEMENT: f32 = 0.2;
    pub const STRING_ELEMENT: f32 = 0.3;
    pub const NUMBER_ELEMENT: f32 = 0.3;
    pub const RELATED_ELEMENT: f32 = 0.5;
    pub const RAISED_ERROR_ELEMENT: f32 = 8.0;
    pub const TYPE_ELEMENT: f32 = 0.3;
    pub const ELEMENT_OF_SIMILAR_LIST: f32 = 10.0;

    // Additions to a value
    pub const MINUS: f32 = 0.8;
    pub const TIMES: f32 = 0.5;
    pub const MODULO: f32 = 0.2;
    pub const DIVIDED_BY: f32 = 0.2;
    pub const OR_FALLBACK: f32 = 0.5;
    pub const LEADING_OPERAND: f32 = 0.4;
    pub const OPERAND_TWO: f32 = 0.7;
    pub const CALL_ON_SAME_VALUE: f32 = 5.0;
    pub const FUNCTION_OF_ONE_PARAMETER: f32 = 0.2;
    pub const ATTRIBUTE_OF_SAME_VALUE: f32 = 1.5;
    pub const ATTRIBUTE_OF_ANY_VALUE: f32 = 0.1;

    // Conditions
    pub const COMMON_RETEST: f32 = 6.0;
    pub const LEADING_CONDITION: f32 = 0.7;
    pub const SUBJECT_USED_HERE: f32 = 2.0;
    pub const RECEIVER_AS_SUBJECT: f32 = 2.0;
    pub const CONDITION_OF_FILE: f32 = 4.0;
    pub const NEGATED_CONDITION_OF_FILE: f32 = 2.0;
    pub const COMPARISON_WITH_OTHER_LITERAL: f32 = 8.0;

    // Null checks
    pub const NULL_CHECK_IN_FILE_STYLE: f32 = 2.0;
    pub const NULL_CHECK_IN_OTHER_STYLE: f32 = 0.5;

    // Statements
    pub const BARE_RETURN: f32 = 2.0;
    pub const LOOP_EXIT: f32 = 3.0;
    pub const RETURN_OF_LITERAL: f32 = 0.5;
    pub const CONVERSION_STATEMENT: f32 = 0.1;
    pub const EXIT_IN_MID_BLOCK: f32 = 0.1;

    // Keywords of arguments
    pub const UNDECLARED_KEYWORD: f32 = 0.2;

    // Forms that only some languages have
    pub const KEYWORD_SPREAD: f32 = 0.5;
    pub const GET_WITHOUT_DEFAULT: f32 = 4.0;
    pub const GET_WITH_EMPTY_LIST: f32 = 0.5;
    pub const SWAPPED_BOUNDS: f32 = 3.0;
    pub const BOUND_OF_ONE: f32 = 2.0;

    // Values in scope
    pub const SELF: f32 = 0.2;
    pub const UNUSED_PARAMETER: f32 = 3.0;
    pub const GLOBAL_UNUSED_HERE: f32 = 0.12;
    pub const FIELD_UNUSED_HERE: f32 = 0.12;
    pub const NAMED_BY_FAILURE: f32 = 2.5;
    pub const NAMED_BY_TEST: f32 = 1.7;
}

/// How a weight falls with distance, and rises with likeness. Code weighs
/// `DISTANT_* + 1 / (1 + lines / *_HALVING_LINES)`.
pub(crate) mod nearness {
    pub const MIN_LIKENESS_OF_MENTIONED_NAME: f32 = 4.0;
    pub const DISTANT_CALL: f32 = 0.1;
    pub const CALL_HALVING_LINES: f32 = 10.0;
    pub const DISTANT_STATEMENT: f32 = 0.3;
    pub const STATEMENT_HALVING_LINES: f32 = 10.0;
    pub const MIN_LIKENESS_OF_KEYWORD: f32 = 2.0;
    pub const FURTHER_DOWN: f32 = 0.5;
    pub const DISTANT_VALUE: f32 = 0.3;
    pub const VALUE_HALVING_LINES: f32 = 4.0;
    pub const SAME_SPELLING: f32 = 12.0;
    pub const SHARED_WORD: f32 = 1.5;
}

/// Scores of statements as the place of the fault, and factors on them.
pub(crate) mod suspicion {
    /// The best statement for a further fault, as a share of the first fault's.
    pub const FURTHER_FAULT: f32 = 0.95;
    pub const LINE_COVERAGE: f32 = 0.15;
    pub const BRANCH_COVERAGE: f32 = 0.85;
    pub const RUN_LATE: f32 = 0.1;
    pub const WITHOUT_COVERAGE: f32 = 0.2;
    pub const ONLY_IN_TRACE: f32 = 0.5;
    pub const RAISED_HERE: f32 = 1.3;
    pub const IN_TRACE: f32 = 1.25;
    pub const FUNCTION_IN_TRACE: f32 = 1.15;
    pub const FUNCTION_IN_TEST_NAME: f32 = 1.3;
    pub const CLASS_IN_TEST_NAME: f32 = 1.1;
    pub const OWNER_IN_TEST_CODE: f32 = 1.1;
    pub const FUNCTION_ON_FAILING_LINE: f32 = 1.15;
    pub const WORD_IN_TEST_NAME: f32 = 1.15;
    /// Its function leaves a parameter unused that the failure or its test names.
    pub const IGNORES_AN_ARGUMENT: f32 = 1.3;
    pub const STRING_OF_FAILURE: f32 = 1.15;
    pub const SINGLE_WORD: f32 = 0.5;
    pub const NO_OPERATION: f32 = 0.85;
    pub const HEADER_WITH_VALUES: f32 = 0.5;
    pub const HEADER_WITHOUT_VALUES: f32 = 0.2;
    pub const CONSTANT_OF_SUSPECT: f32 = 0.85;
    pub const NAMESAKE_OF_CONSTANT: f32 = 0.3;
    pub const CONSTANT_IN_TEST_CODE: f32 = 0.5;
    pub const ALIAS: f32 = 0.4;
    pub const MIN_CULPRIT_BONUS: f32 = 0.1;
    pub const CHANGED: f32 = 1.3;
    pub const IN_CULPRIT_HUNK: f32 = 2.0;
    pub const NEAR_LISTED_SUSPECT: f32 = 0.85;
    pub const IN_FUNCTION_OF_LISTED_SUSPECT: f32 = 0.95;
}

/// How much likelier one line of a long statement is than the others.
pub(crate) mod line {
    pub const RUN_BY_FAILING_TEST: f32 = 3.0;
    pub const RAISED_HERE: f32 = 6.0;
    pub const CHANGED: f32 = 3.0;
    pub const QUOTED_BY_FAILURE: f32 = 8.0;
}

/// How search orders candidates, when it stops, and how it chooses among those that pass.
pub(crate) mod rank {
    /// Turns suspicion scores into chances. Higher trusts the ranking more.
    pub const SHARPNESS: f32 = 2.0;
    /// Search goes on until candidates are this much less likely than a lead of a trusted form. All of them count
    /// against a lead that rests on one example.
    pub const TRUSTED_MARGIN: f32 = 60.0;
    /// The same for a lead of any other form.
    pub const UNTRUSTED_MARGIN: f32 = 2000.0;
    /// About how many warm trials one trial from files costs.
    pub const COLD_COST: f32 = 200.0;
    /// A lead that behaves differently is a rival unless it is this much less likely.
    pub const CLEAR_MARGIN: f32 = 5.0;
    /// Below this prior, an edit that passes is likelier to be one of many lucky ones than the fix.
    pub const MIN_PRIOR: f32 = 0.0004;
    /// An edit that sends every passing test another way is this many times less likely.
    pub const DETOUR_COST: f32 = 30.0;
    /// Some varied input nearly always trips a stricter version of the code.
    pub const TOLERATED_ERRORS: f64 = 0.02;
    /// This and the next two are factors on a lead's score.
    pub const CHANGES_RESULTS: f32 = 0.2;
    pub const RAISES_ERRORS: f32 = 0.2;
    pub const UNTRUSTED_FORM: f32 = 0.5;
    /// Two edits to one function are doubted unless each is this many times [`MIN_PRIOR`].
    pub const SECOND_EDIT_MARGIN: f32 = 10.0;
    /// A factor on the priority of an edit that uses a literal which only the tests have.
    pub const FROM_TESTS: f32 = 0.3;
    /// Putting back a long or only added run of tokens is this many times less likely.
    pub const LARGE_REVERSAL_COST: f32 = 10.0;
    /// The power of a lead's rank that divides the belief in its statement.
    pub const BELIEF_DECAY: f32 = 0.25;
    pub const BELIEF_IN_NEAR_MISS: f32 = 0.1;
    pub const FUNCTION_HEADER: f32 = 0.5;
    /// A trial from files must be this much nearer to the lead than a warm one.
    pub const COLD_STRICTNESS: f32 = 8.0;
}
