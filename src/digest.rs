//! Short names for content.

use sha2::{Digest, Sha256};

/// The first 128 bits of the SHA-256 of the parts, in hexadecimal. Where one part ends counts too.
pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        let bytes = part.as_ref();
        hash.update((bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    }
    let bytes = hash.finalize();
    bytes[..16].iter().map(|it| format!("{it:02x}")).collect()
}
