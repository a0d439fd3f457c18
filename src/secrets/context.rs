//! Secrets known by what surrounds them: key blocks, URLs with a password, and telling names.

use super::{Secret, SecretKind, looks_random};

pub(super) fn private_keys(text: &str, found: &mut Vec<Secret>) {
    const LONGEST: usize = 16_000;
    for (at, marker) in text.match_indices("PRIVATE KEY") {
        let head = &text[text.floor_char_boundary(at.saturating_sub(24))..at];
        if !head
            .rsplit_once("-----")
            .is_some_and(|(_, label)| label.starts_with("BEGIN"))
        {
            continue;
        }
        let start = at + marker.len();
        let block = &text[start..text.floor_char_boundary(start + LONGEST)];
        let (closed, block) = block
            .find("-----END")
            .map_or((false, block), |end| (true, &block[..end]));
        let base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let offset = |run: &str| start + (run.as_ptr().addr() - block.as_ptr().addr());
        let mut runs = block
            .split(|c| !base64(c))
            .filter(|run| run.len() >= 40 && looks_random(run));
        // Code that merely names the markers has no key right after the first.
        let Some(first) = runs.next().filter(|run| offset(run) - start < 200) else {
            continue;
        };
        let last = runs.next_back().unwrap_or(first);
        let end = if closed {
            start + block.trim_end().len()
        } else {
            offset(last) + last.len()
        };
        found.push(Secret {
            range: offset(first)..end,
            kind: SecretKind::PrivateKey,
            certain: true,
        });
    }
}

pub(super) fn url_passwords(text: &str, found: &mut Vec<Secret>) {
    for (at, _) in text.match_indices("://") {
        let rest = &text[at + 3..text.floor_char_boundary(at + 300)];
        let authority = rest
            .split(|c: char| c.is_whitespace() || "/\"'`?#".contains(c))
            .next()
            .unwrap_or("");
        let Some((user, host)) = authority.rsplit_once('@') else {
            continue;
        };
        let Some((name, password)) = user.split_once(':') else {
            continue;
        };
        let local = ["localhost", "127.0.0.1"]
            .iter()
            .any(|it| host.starts_with(it));
        if is_password(password) && !local && !host.contains("example") {
            let start = at + 3 + name.len() + 1;
            found.push(Secret {
                range: start..start + password.len(),
                kind: SecretKind::Named("password in a URL"),
                certain: false,
            });
        }
    }
}

/// `api_key = "..."`, `"password": "..."`, and `SECRET=...` as environment and YAML files have it.
pub(super) fn assignments(text: &str, found: &mut Vec<Secret>) {
    let signs = text
        .bytes()
        .enumerate()
        .filter(|(_, byte)| matches!(byte, b'=' | b':'));
    found.extend(signs.filter_map(|(at, _)| assigned_at(text, at)));
}

fn assigned_at(text: &str, at: usize) -> Option<Secret> {
    const PASSWORDS: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
    const KEYS: [&str; 9] = [
        "secret",
        "token",
        "apikey",
        "secretkey",
        "accesskey",
        "privatekey",
        "accountkey",
        "signingkey",
        "encryptionkey",
    ];
    let before = text[text.floor_char_boundary(at.saturating_sub(60))..at]
        .trim_end_matches([' ', '"', '\'', ']', ':']);
    let before = [": str", ": &str", ": string", " string"]
        .iter()
        .find_map(|it| before.strip_suffix(it))
        .unwrap_or(before);
    if !before.ends_with(['d', 'e', 't', 'n', 'y', 'D', 'E', 'T', 'N', 'Y']) {
        return None;
    }
    let named = |word: &&str| {
        let mut letters = before.bytes().rev().filter(|byte| !b"_-".contains(byte));
        word.bytes().rev().all(|wanted| {
            letters
                .next()
                .is_some_and(|it| it.to_ascii_lowercase() == wanted)
        })
    };
    let password = PASSWORDS.iter().any(named);
    if !password && !KEYS.iter().any(named) {
        return None;
    }
    let window = &text[at + 1..text.floor_char_boundary(at + 600)];
    let rest = window.trim_start_matches(' ');
    let (skipped, value) = match rest.chars().next()? {
        quote @ ('"' | '\'' | '`') => (1, rest[1..].split_once(quote)?.0),
        _ => {
            let value = rest.split([' ', '\r', '\n', ';', '"', '\'', '`']).next()?;
            let is_tight = window.len() == rest.len();
            (is_key(value) && cannot_be_code(value, is_tight)).then_some((0, value))?
        }
    };
    let start = at + 1 + window.len() - rest.len() + skipped;
    let kind = SecretKind::Named(if password { "password" } else { "credential" });
    (if password {
        is_password(value)
    } else {
        value.len() >= 16 && is_key(value)
    })
    .then_some(Secret {
        range: start..start + value.len(),
        kind,
        certain: false,
    })
}

/// Whether an unquoted value is no variable or expression. `is_tight` means that no space came before it.
fn cannot_be_code(value: &str, is_tight: bool) -> bool {
    let has_code_marks = value.contains(['_', '.', ',', ')', ']', '}', ':']);
    is_scrambled(value) || !has_code_marks && (is_tight || value.len() >= 20)
}

/// At most characters the kind changes, as it does in no word and no name.
fn is_scrambled(value: &str) -> bool {
    let kind = |byte: u8| {
        (
            byte.is_ascii_lowercase(),
            byte.is_ascii_uppercase(),
            byte.is_ascii_digit(),
        )
    };
    let starts_a_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let pairs = value.as_bytes().windows(2);
    let changes = pairs.filter(|it| kind(it[0]) != kind(it[1]) && !starts_a_word(it));
    2 * changes.count() > value.len() && !is_a_name(value)
}

/// Such as `shop-eu1-db02`, under which a vault keeps the secret: short words, each with its number last.
fn is_a_name(value: &str) -> bool {
    let is_a_word = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let has_one_case = letters.bytes().all(|it| it.is_ascii_lowercase())
            || letters.bytes().all(|it| it.is_ascii_uppercase());
        has_one_case && part.len() - letters.len() <= 4
    };
    let parts = || value.split(['-', '_', '/', '.', ':']);
    parts().count() >= 3 && parts().all(is_a_word)
}

fn is_password(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let template = value.contains(['{', '<', '(', '[', ' ', '\n', '\\'])
        || value.starts_with(['$', '%', '/', '.']);
    value.len() >= 8
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && !template
        && looks_random(value)
}

/// Generated text keeps changing between digits and letters; a name does so once or twice.
fn is_key(value: &str) -> bool {
    let changes = value
        .as_bytes()
        .windows(2)
        .filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit());
    is_password(value) && changes.count() >= 4 && !value.contains("://") && !is_a_name(value)
}
