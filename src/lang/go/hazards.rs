//! Dangerous calls.

use crate::lang::spec::hazards::Hazards;

#[rustfmt::skip]
pub(super) static HAZARDS: Hazards = Hazards {
    deletes_files: &["os.{Remove,RemoveAll,Truncate}", "syscall.{Unlink,Rmdir}"],
    uses_network: &[
        "net.{Dial,DialTimeout,DialTCP,DialUDP,Listen,ListenPacket,LookupHost,LookupIP}",
        "crypto/tls.Dial",
        "net/http.{Get,Head,Post,PostForm,NewRequest,NewRequestWithContext,ListenAndServe,ListenAndServeTLS}",
        "net/http.DefaultClient.{Do,Get,Post}", "net/smtp.{Dial,SendMail}",
    ],
    starts_processes: &[
        "os/exec.{Command,CommandContext}", "os.StartProcess", "syscall.{Exec,ForkExec,Kill}",
    ],
    runs_text_as_code: &["plugin.Open"],
    exits: &["os.Exit", "syscall.Exit"],
    deleting_method: None,
    runner_modules: &["testing"],
    runner_internals: &[],
    runner_globals: &[],
    runner_hooks: &[],
    redefinable_assertions: &[],
    suppressions: &["nolint", "lint:ignore", "lint:file-ignore", "nosec", "revive:disable"],
    modules_need_import: false,
    subscripts_are_members: false,
};
