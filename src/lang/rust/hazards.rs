//! Dangerous calls.

use crate::lang::spec::hazards::Hazards;

#[rustfmt::skip]
pub(super) static HAZARDS: Hazards = Hazards {
    deletes_files: &["*fs.{remove_file,remove_dir,remove_dir_all}", "libc.{unlink,rmdir,remove}"],
    uses_network: &[
        "*net.TcpStream.{connect,connect_timeout}", "*net.TcpListener.bind", "*net.UdpSocket.bind",
        "*net.UnixStream.connect", "reqwest*.get", "reqwest*Client.{new,builder}",
        "ureq.{get,post,put,delete,agent}",
    ],
    starts_processes: &[
        "*process.Command.new", "duct.{cmd,cmd!}",
        "libc.{system,popen,fork,execv,execve,execvp,kill}",
    ],
    runs_text_as_code: &["libloading.Library.new", "libc.dlopen"],
    exits: &["std.process.exit", "libc.exit", "libc._exit"],
    deleting_method: None,
    runner_modules: &[],
    runner_internals: &[],
    runner_globals: &[],
    runner_hooks: &[],
    redefinable_assertions: &["assert", "assert_eq", "assert_ne", "panic"],
    suppressions: &["allow(", "expect(", "rustfmt::skip", "coverage(off"],
    modules_need_import: false,
    subscripts_are_members: false,
};
