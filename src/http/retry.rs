//! Whether a request is sent again, and after how long.

use std::time::Duration;

use super::Response;

const MAX_RETRIES: u32 = 4;
/// A server that asks for a longer wait is treated as unavailable.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What the caller makes of a response.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Retry {
    No,
    /// After the wait that the headers ask for, else after a growing pause.
    Yes,
    /// After this long, unless the headers ask for something else.
    After(Duration),
}

/// `None` when the request is not to be sent again. `attempt` counts from 0.
pub(super) fn wait(retry: Retry, response: Option<&Response>, attempt: u32) -> Option<Duration> {
    let fallback = match retry {
        Retry::No => return None,
        Retry::After(wait) => wait,
        Retry::Yes => {
            // Parallel requests that failed together must not return together.
            let jitter = 0.75 + f64::from(uuid::Uuid::new_v4().as_bytes()[0]) / 1024.0;
            Duration::from_millis(500 << attempt).mul_f64(jitter)
        }
    };
    let wait = response.and_then(asked_wait).unwrap_or(fallback);
    (attempt < MAX_RETRIES && wait <= LONGEST_WAIT).then_some(wait)
}

fn asked_wait(response: &Response) -> Option<Duration> {
    let number = |name| response.header(name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser
            .parse_timestamp(response.header("retry-after")?)
            .ok()?;
        Some(
            (date.as_millisecond() - jiff::Timestamp::now().as_millisecond()).max(0) as f64
                / 1000.0,
        )
    };
    let seconds = number("retry-after-ms")
        .map(|ms| ms / 1000.0)
        .or_else(|| number("retry-after"));
    Duration::try_from_secs_f64(seconds.or_else(until_date)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(name: &'static str, value: &str) -> Option<Duration> {
        let headers = [(name.parse().unwrap(), value.parse().unwrap())]
            .into_iter()
            .collect();
        wait(
            Retry::After(Duration::from_secs(7)),
            Some(&Response {
                status: 429,
                body: String::new(),
                headers,
            }),
            0,
        )
    }

    #[test]
    fn the_server_s_wait_is_read_in_each_of_its_forms() {
        assert_eq!(
            after("retry-after", "1.5"),
            Some(Duration::from_millis(1500))
        );
        assert_eq!(
            after("retry-after-ms", "20"),
            Some(Duration::from_millis(20))
        );
        assert_eq!(
            after("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(Duration::ZERO)
        );
        assert_eq!(after("retry-after", "-1"), Some(Duration::from_secs(7)));
    }

    #[test]
    fn retries_are_bounded_in_number_and_in_time() {
        assert_eq!(after("retry-after", "3600"), None);
        assert_eq!(wait(Retry::Yes, None, MAX_RETRIES), None);
    }
}
