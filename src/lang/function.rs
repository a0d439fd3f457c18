//! The functions and classes that enclose a place.

use super::Node;

/// Named functions, methods and closures.
pub(crate) fn is_function(node: Node<'_>) -> bool {
    node.is_named()
        && matches!(
            node.kind(),
            "function_definition"
                | "lambda"
                | "function_declaration"
                | "generator_function_declaration"
                | "function_expression"
                | "generator_function"
                | "arrow_function"
                | "method_definition"
                | "function_item"
                | "closure_expression"
                | "method_declaration"
                | "func_literal"
                | "constructor_declaration"
                | "lambda_expression"
        )
}
