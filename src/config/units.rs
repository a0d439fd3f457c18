//! Durations and sizes as people write them: `600s`, `10m`, `1GiB`.

use std::time::Duration;

use bytesize::Unit;
use serde::{Deserialize, Deserializer, Serializer, de};

fn quantity(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    Some((
        number.trim().parse().ok().filter(|number| *number > 0.0)?,
        unit.to_lowercase(),
    ))
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = quantity(text).and_then(|(number, unit)| match unit.as_str() {
        "ms" => Some(number / 1000.0),
        "" | "s" | "sec" => Some(number),
        "m" | "min" => Some(number * 60.0),
        "h" => Some(number * 3600.0),
        _ => None,
    });
    let duration = seconds.map(|seconds| Duration::from_secs_f64(seconds.min(YEAR)));
    duration.ok_or_else(|| format!("`{text}` is not a duration such as 500ms, 30s or 10m"))
}

pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let invalid = || format!("`{text}` is not a size such as 512MiB or 1GiB");
    let (number, unit) = quantity(text).ok_or_else(invalid)?;
    let unit = match unit.as_str() {
        // A small bare number is far more likely a forgotten unit than a count of bytes.
        "" if number >= 4096.0 => "b".to_owned(),
        // A lone letter is binary, as in Docker's flags. `bytesize` would read it as decimal.
        "k" | "m" | "g" | "t" | "p" | "e" => format!("{unit}ib"),
        _ => unit,
    };
    let unit: Unit = unit.parse().map_err(|_| invalid())?;
    Ok((number * unit) as u64)
}

/// "1GiB", "512MiB": as the flags are written, where `bytesize` would show "1.0 GiB".
pub(crate) fn show_size(bytes: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
        .into_iter()
        .find(|(shift, _)| bytes >> shift > 0);
    let (shift, name) = unit.unwrap_or((0, "B"));
    format!(
        "{}{name}",
        (bytes as f64 / f64::from(1 << shift) * 10.0).round() / 10.0
    )
}

fn written<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => None,
        serde_json::Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

/// For `#[serde(with)]` on an `Option<Duration>`.
pub(crate) mod duration {
    use super::*;

    pub fn serialize<S: Serializer>(
        value: &Option<Duration>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serde::Serialize::serialize(
            &value.map(|value| format!("{}s", value.as_secs_f64())),
            serializer,
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Duration>, D::Error> {
        written(deserializer)?
            .map(|text| parse_duration(&text).map_err(de::Error::custom))
            .transpose()
    }
}

/// For `#[serde(with)]` on an `Option<u64>` of bytes.
pub(crate) mod size {
    use super::*;

    pub fn serialize<S: Serializer>(value: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
        serde::Serialize::serialize(&value.map(|bytes| format!("{bytes}B")), serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<u64>, D::Error> {
        written(deserializer)?
            .map(|text| parse_size(&text).map_err(de::Error::custom))
            .transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_as_people_write_them() {
        assert_eq!(parse_duration("1.5 min"), Ok(Duration::from_secs(90)));
        assert_eq!(
            parse_size("1.5 GiB").map(show_size).as_deref(),
            Ok("1.5GiB")
        );
        assert!(
            parse_duration("-1s").is_err()
                && parse_duration("soon").is_err()
                && parse_size("512").is_err()
        );
    }

    #[test]
    fn only_kb_mb_and_gb_are_decimal() {
        for (text, bytes) in [
            ("4096", 4096),
            ("7B", 7),
            ("2k", 2 << 10),
            ("512M", 512 << 20),
            ("+.5 g", 512 << 20),
            ("1gib", 1 << 30),
            ("2kB", 2_000),
            ("1.5MB", 1_500_000),
            ("1GB", 1_000_000_000),
        ] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
    }
}
