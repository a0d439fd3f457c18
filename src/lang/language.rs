//! The list of languages.

use ast_grep_language::SupportLang;

use super::spec::Spec;
use super::{go, java, javascript, python, rust};

/// Makes the enum, [`Language::ALL`] and [`Language::spec`] from one list.
macro_rules! languages {
    ($($name:ident => $spec:path,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Language {
            $($name,)*
        }

        impl Language {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// All that is known of the language.
            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$name => &$spec,)*
                }
            }
        }
    };
}

languages! {
    Python => python::SPEC,
    JavaScript => javascript::JAVASCRIPT,
    TypeScript => javascript::TYPESCRIPT,
    Tsx => javascript::TSX,
    Rust => rust::SPEC,
    Go => go::SPEC,
    Java => java::SPEC,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
        Self::ALL
            .iter()
            .copied()
            .find(|language| language.spec().extensions.iter().any(is_it))
    }

    /// Languages of one family have trees of the same shapes, and their files can import each other.
    pub fn family(self) -> Self {
        self.spec().family
    }

    /// JavaScript or TypeScript.
    pub fn is_script(self) -> bool {
        self.family() == Self::JavaScript
    }

    pub fn ast_grep(self) -> SupportLang {
        self.spec().grammar
    }
}

#[test]
fn each_language_parses_and_owns_its_extensions() {
    for &language in Language::ALL {
        assert!(!super::Source::parse(language, "\n").root().has_error());
        for extension in language.spec().extensions {
            assert_eq!(Language::of(&format!("a.{extension}")), Some(language));
        }
    }
}
