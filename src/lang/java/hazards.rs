//! Dangerous calls.

use crate::lang::spec::hazards::Hazards;

#[rustfmt::skip]
pub(super) static HAZARDS: Hazards = Hazards {
    deletes_files: &[
        "*Files.{delete,deleteIfExists}", "java.io.File*.{delete,deleteOnExit}",
        "*FileUtils.deleteDirectory",
    ],
    uses_network: &[
        "java.net.{Socket,ServerSocket,DatagramSocket}", "*.{openConnection,openStream}",
        "java.net.http.HttpClient.{newHttpClient,newBuilder}",
    ],
    starts_processes: &["Runtime.getRuntime().exec", "Runtime.exec", "ProcessBuilder"],
    runs_text_as_code: &["*ScriptEngine.eval", "*URLClassLoader", "System.{load,loadLibrary}"],
    exits: &["Runtime.getRuntime().halt"],
    deleting_method: None,
    runner_modules: &["org.junit.*", "org.mockito.*"],
    runner_internals: &[],
    runner_globals: &[],
    runner_hooks: &[],
    redefinable_assertions: &[],
    suppressions: &[
        "@suppresswarnings", "@suppressfbwarnings", "nopmd", "nosonar", "checkstyle:off",
    ],
    modules_need_import: false,
    subscripts_are_members: false,
};
