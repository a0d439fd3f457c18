//! Short names for content.

use sha2::{Digest, Sha256};

/// The first half of [`whole`], which is enough to tell contents apart.
pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    whole(parts)[..32].to_owned()
}

/// The SHA-256 of the parts, in hexadecimal. Where one part ends counts too.
pub(crate) fn whole(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        let bytes = part.as_ref();
        hash.update((bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    }
    hex(&hash.finalize())
}

/// The SHA-256 of the bytes, in hexadecimal.
pub(crate) fn of_bytes(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

/// The first 64 bits of [`of_bytes`], for names that people may see.
pub(crate) fn short(bytes: impl AsRef<[u8]>) -> String {
    of_bytes(bytes)[..16].to_owned()
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
