//! Dangerous calls, and the parts of the test runners.

use crate::lang::spec::hazards::Hazards;
use crate::lang::{Call, Source, matches_any};

#[rustfmt::skip]
pub(super) static HAZARDS: Hazards = Hazards {
    deletes_files: &[
        "os.{remove,unlink,rmdir,removedirs,truncate}", "*.os.{remove,unlink}", "*.rmtree",
        "send2trash.send2trash", "distutils.dir_util.remove_tree", "pathlib.Path.{unlink,rmdir}",
    ],
    uses_network: &[
        "urllib.request.{urlopen,urlretrieve,build_opener}", "urllib2.urlopen",
        "six.moves.urllib.request.urlopen",
        "socket.{socket,create_connection,create_server,getaddrinfo,gethostbyname}",
        "ssl.get_server_certificate", "http.client.{HTTPConnection,HTTPSConnection}",
        "http.server.{HTTPServer,ThreadingHTTPServer}",
        "requests.{get,post,put,patch,delete,head,options,request,Session,session}",
        "requests.sessions.Session",
        "httpx.{get,post,put,patch,delete,head,options,request,stream,Client,AsyncClient}",
        "urllib3.{request,PoolManager,HTTPConnectionPool,HTTPSConnectionPool}",
        "aiohttp.{request,ClientSession}", "asyncio.{open_connection,start_server}",
        "socketserver.{TCPServer,UDPServer,ThreadingTCPServer}", "smtplib.{SMTP,SMTP_SSL}",
        "ftplib.{FTP,FTP_TLS}", "imaplib.{IMAP4,IMAP4_SSL}", "poplib.{POP3,POP3_SSL}",
        "telnetlib.Telnet", "xmlrpc.client.ServerProxy", "websockets.connect", "paramiko.SSHClient",
        "pycurl.Curl",
    ],
    starts_processes: &[
        "subprocess.{run,call,check_call,check_output,Popen,getoutput,getstatusoutput}",
        "os.{system,popen,fork,forkpty,startfile,kill,killpg,posix_spawn,posix_spawnp}",
        "os.{execl,execle,execlp,execlpe,execv,execve,execvp,execvpe}",
        "os.{spawnl,spawnle,spawnlp,spawnlpe,spawnv,spawnve,spawnvp,spawnvpe}",
        "*.os.{system,popen}", "posix.system",
        "asyncio.{create_subprocess_exec,create_subprocess_shell}",
        "asyncio.subprocess.{create_subprocess_exec,create_subprocess_shell}", "pty.{spawn,fork}",
        "pexpect.{spawn,run}", "webbrowser.{open,open_new,open_new_tab}",
    ],
    runs_text_as_code: &[
        "eval", "exec", "execfile", "runpy.{run_path,run_module}", "types.FunctionType",
        "marshal.{load,loads}", "code.{interact,InteractiveConsole,InteractiveInterpreter}",
        "ctypes.{CDLL,PyDLL}", "ctypes.cdll.LoadLibrary", "*.exec_module",
    ],
    // Scripts end with `sys.exit` all the time, and the runners notice it.
    exits: &["os._exit"],
    deleting_method: Some(path_method),
    runner_modules: &[
        "pytest", "pytest.*", "_pytest*", "unittest", "unittest.*", "mock", "mock.*", "nose*",
        "chai", "chai.*",
    ],
    runner_internals: &[
        "_pytest.*", "pluggy.*", "pytest.raises", "pytest.approx", "pytest.fail", "pytest.warns",
        "pytest.Item.*", "pytest.Function.*", "pytest.TestReport.*", "unittest.TestCase.assert*",
        "unittest.TestCase.fail*", "unittest.TestCase.run", "unittest.TestCase._*",
        "unittest.case.*", "unittest.TestResult.*", "unittest.result.*", "unittest.runner.*",
        "doctest.*.check_output",
    ],
    runner_globals: &[],
    runner_hooks: &[
        "pytest_runtest_*", "pytest_pyfunc_call", "pytest_report_teststatus",
        "pytest_sessionfinish", "pytest_collection_modifyitems", "pytest_make_collect_report",
        "pytest_ignore_collect",
    ],
    redefinable_assertions: &[],
    suppressions: &[
        "noqa", "flake8:noqa", "ruff:noqa", "type:ignore", "mypy:ignore-errors", "mypy:disable",
        "mypy:allow", "pyright:ignore", "pyright:basic", "pyright:report", "ty:ignore",
        "pylint:disable", "pylint:skip-file", "nosec", "fmt:off", "fmt:skip", "isort:skip",
        "isort:off", "pragma:nocover", "pragma:nobranch",
    ],
    modules_need_import: true,
    subscripts_are_members: false,
};

/// Lists, trees and graphs have an `unlink` too.
#[rustfmt::skip]
const NOT_PATHS: &[&str] = &[
    "self", "*node", "*link", "*dom", "*doc", "*document", "*element", "*edge", "*child", "*parent",
    "*head", "*tail", "*account",
];

fn path_method(source: &Source, call: &Call<'_>) -> Option<String> {
    let receiver = call
        .receiver
        .filter(|_| matches!(call.method, "unlink" | "rmdir"))?;
    let may_be_path = !matches_any(NOT_PATHS, &source.text_of(receiver).to_lowercase())
        && !source.text.contains(&format!("def {}(", call.method));
    let takes_only_flags = call.args.iter().all(|argument| argument.kind() == "true");
    (takes_only_flags && (call.is(&["pathlib.*"]) || may_be_path))
        .then(|| format!("Path.{}", call.method))
}
