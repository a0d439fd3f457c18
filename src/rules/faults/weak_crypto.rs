//! Ciphers that are broken, and fast hashes of passwords.

use crate::lang::{Call, string_value};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::WeakCrypto,
    severity: Severity::Major,
    summary: "DES, RC4 or ECB mode, or MD5 or SHA-1 of a password.",
    advice: "Encrypt with AES-GCM or ChaCha20-Poly1305; hash passwords with Argon2, scrypt or bcrypt.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let code = || document.text_of(call.node).to_lowercase();
    if call.is(&[
        "hashlib.md5",
        "hashlib.sha1",
        "crypto/md5.Sum",
        "crypto/sha1.Sum",
    ]) && code().contains("passw")
    {
        return Some(Hit::at(
            document,
            call.node,
            "A fast hash of a password is cheap to crack.",
        ));
    }
    let named = call.is(&["*Cipher.getInstance", "crypto.createCipheriv"]) && {
        let name = string_value(document.source()?, *call.args.first()?)?.to_lowercase();
        name.starts_with("des")
            || name.starts_with("rc4")
            || name.starts_with("aes") && name.contains("ecb")
    };
    let built = call.is(&[
        "crypto/des.New*",
        "crypto/rc4.New*",
        "*.DES.new",
        "*.ARC4.new",
    ]) || call.is(&["*.AES.new"]) && code().contains("mode_ecb");
    (named || built).then(|| {
        Hit::at(
            document,
            call.node,
            "This cipher or mode does not keep data secret.",
        )
    })
}

#[test]
fn finds_broken_ciphers_but_not_checksums() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import hashlib\nhashlib.md5(password.encode())"),
            ("A.java", "Cipher.getInstance(\"AES/ECB/PKCS5Padding\");"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import hashlib\nhashlib.md5(content)"),
            ("A.java", "Cipher.getInstance(\"RSA/ECB/OAEPPadding\");"),
        ],
    );
}
