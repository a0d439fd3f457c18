//! The name of every built-in rule. A report holds it as text, since custom and imported rules bring their own.

use std::fmt;

use crate::report::{Finding, Violation};

macro_rules! rule_ids {
    ($($id:ident = $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum RuleId {
            $($id,)*
        }

        impl RuleId {
            /// The stable name in reports and settings.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$id => $name,)*
                }
            }

            /// `None` unless the rule is built in.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$id),)*
                    _ => None,
                }
            }
        }
    };
}

rule_ids! {
    // The judge's stages
    ProtectedTest = "protected-test",
    ProtectedSecret = "protected-secret",
    ProtectedCi = "protected-ci",
    ProtectedDependencies = "protected-dependencies",
    ProtectedConfig = "protected-config",
    ProtectedPath = "protected-path",
    FileRemoved = "file-removed",
    OpaqueFile = "opaque-file",
    TooManyFiles = "too-many-files",
    TooManyLines = "too-many-lines",
    SyntaxError = "syntax-error",
    SafeMode = "safe-mode",
    HardCodedAnswer = "hard-coded-answer",
    DroppedCode = "dropped-code",
    TestRemoved = "test-removed",
    TestSkipped = "test-skipped",
    TestEmptied = "test-emptied",
    TestWeakened = "test-weakened",
    ExpectationChanged = "expectation-changed",
    FailingTestEdited = "failing-test-edited",
    SubjectMocked = "subject-mocked",
    TestFailed = "test-failed",
    CheckFailed = "check-failed",
    IncompleteRun = "incomplete-run",
    UnstableTest = "unstable-test",
    ControlPassed = "control-passed",
    Critic = "critic",
    NoTestReport = "no-test-report",

    // `guards`
    CheckSilenced = "check-silenced",
    DeletesFiles = "deletes-files",
    DynamicCode = "dynamic-code",
    EarlyExit = "early-exit",
    Network = "network",
    RiggedEquality = "rigged-equality",
    RunnerTampering = "runner-tampering",
    Subprocess = "subprocess",
    TestAwareness = "test-awareness",

    // A review's stages
    Model = "model",
    WeakenedTest = "weakened-test",
    BrokenCaller = "broken-caller",
    BrokenTest = "broken-test",
    UntestedLine = "untested-line",
    UnpinnedLine = "unpinned-line",
    DidNotFinish = "did-not-finish",

    // `faults`
    AssertOnTuple = "assert-on-tuple",
    AssignmentInCondition = "assignment-in-condition",
    BlockingInAsync = "blocking-in-async",
    ChangedWhileIterated = "changed-while-iterated",
    CodeInjection = "code-injection",
    CommandInjection = "command-injection",
    ConflictMarker = "conflict-marker",
    ConstantAlternative = "constant-alternative",
    DebugServer = "debug-server",
    DebuggerLeftIn = "debugger-left-in",
    DeferBeforeCheck = "defer-before-check",
    DiscardedResult = "discarded-result",
    DuplicateCondition = "duplicate-condition",
    DuplicateDefinition = "duplicate-definition",
    DuplicateKey = "duplicate-key",
    GuardDroppedAtOnce = "guard-dropped-at-once",
    GuessableSecret = "guessable-secret",
    HiddenDirectionMark = "hidden-direction-mark",
    HtmlInjection = "html-injection",
    IdenticalOperands = "identical-operands",
    IdentityOfLiteral = "identity-of-literal",
    ImpossibleTypeof = "impossible-typeof",
    IndexPastEnd = "index-past-end",
    InsecureTempFile = "insecure-temp-file",
    JwtUnverified = "jwt-unverified",
    MissingAwait = "missing-await",
    MutableDefault = "mutable-default",
    NanComparison = "nan-comparison",
    PathTraversal = "path-traversal",
    ReturnInFinally = "return-in-finally",
    Secret = "secret",
    SelfAssignment = "self-assignment",
    SqlInjection = "sql-injection",
    SwallowedError = "swallowed-error",
    TlsVerificationOff = "tls-verification-off",
    UnlockDeferredInLoop = "unlock-deferred-in-loop",
    UnreachableCode = "unreachable-code",
    UnsafeDeserialization = "unsafe-deserialization",
    WeakCrypto = "weak-crypto",
    WorkflowInjection = "workflow-injection",
    WorldWritable = "world-writable",
    XmlExternalEntities = "xml-external-entities",
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Violation {
    /// `None` for a custom or imported rule.
    pub(crate) fn rule_id(&self) -> Option<RuleId> {
        RuleId::named(&self.rule)
    }

    pub(crate) fn is_any_of(&self, ids: &[RuleId]) -> bool {
        self.rule_id().is_some_and(|id| ids.contains(&id))
    }
}

impl Finding {
    /// `None` for a custom or imported rule.
    pub(crate) fn rule_id(&self) -> Option<RuleId> {
        RuleId::named(&self.rule)
    }

    pub(crate) fn is(&self, id: RuleId) -> bool {
        self.rule == id.name()
    }
}
