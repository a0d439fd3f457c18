//! The JVM's stack traces, which name a class's package and its file but not the file's folder.

use crate::lang::spec::testing::Frame;

/// Innermost first. A trace prints the cause of an error after the error.
pub(super) fn frames(trace: &str) -> Vec<Frame> {
    let errors = trace.rsplit("\nCaused by: ");
    errors.flat_map(str::lines).filter_map(frame).collect()
}

/// Reads `at loader/module/shop.Cart$Line.total(Cart.java:12)`.
fn frame(line: &str) -> Option<Frame> {
    let (method, place) = line.trim().strip_prefix("at ")?.split_once('(')?;
    let (file, line) = place.split_once(')')?.0.split_once(':')?;
    let method = method.rsplit('/').next()?;
    let (class, _) = method.rsplit_once('.')?;
    let path_end = match class.rsplit_once('.') {
        Some((package, _)) => format!("{}/{file}", package.replace('.', "/")),
        None => file.to_owned(),
    };
    Some(Frame {
        path_end,
        line: line.parse().ok()?,
    })
}

#[test]
fn the_cause_comes_first_and_a_package_is_a_folder() {
    let trace = "java.lang.IllegalStateException: at once (really:1)
\tat app//shop.cart.Cart$Line.lambda$total$0(Cart.java:12)
\tat java.base/jdk.internal.reflect.Accessor.invoke0(Native Method)
\tat CartTest.<init>(CartTest.java:5)
Caused by: java.lang.ArithmeticException: / by zero
\tat shop.Rates.of(Rates.java:3)
\t... 2 more";
    let found: Vec<String> = frames(trace)
        .iter()
        .map(|it| format!("{}:{}", it.path_end, it.line))
        .collect();
    assert_eq!(
        found,
        [
            "shop/Rates.java:3",
            "shop/cart/Cart.java:12",
            "CartTest.java:5"
        ]
    );
}
