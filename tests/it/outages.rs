//! Servers and sandboxes that fail half-way. Nothing hangs, nothing is lost, and nothing reads as a pass.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::samples::{FINES, library, off_by_one};

/// The address of a server that sends the start of a good reply, then hangs up or falls silent.
pub fn half_a_reply(stalls: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/api/v3", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut kept_open = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let _ = stream.read(&mut [0; 1 << 16]);
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n[]");
            kept_open.extend(stalls.then_some(stream));
        }
    });
    address
}

#[test]
fn a_provider_that_stalls_or_hangs_up_in_mid_reply_fails_the_review() {
    for stalls in [true, false] {
        let mut project = library();
        project
            .branch()
            .write("library/new.py", "LIMIT = 3\n")
            .commit();
        project
            .set_env("OPENAI_BASE_URL", half_a_reply(stalls))
            .set_env("REGREEN_REQUEST_TIMEOUT", "1s");
        let (code, report) = project.report(&["review", "--model", "openai/any"]);
        assert!(code == 2 && report["errors"][0].is_string(), "{report:#}");
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_sandbox_that_dies_proves_nothing() {
    for good_starts in 1..=3 {
        let mut project = off_by_one();
        let (count, path) = (
            project.root.with_file_name("starts"),
            project.env["PATH"].display().to_string(),
        );
        let dying = format!(
            "#!/bin/sh\nPATH='{path}'\necho >> {count:?}\n[ $(wc -l < {count:?}) -gt {good_starts} ] || exec bwrap \"$@\"\n\
             exec timeout -s KILL 0.03 bwrap \"$@\"\n"
        );
        project.write_script("../bin/bwrap", &dying);
        project.set_env(
            "PATH",
            format!("{}:{path}", project.root.with_file_name("bin").display()),
        );
        let before = project.state();
        let (code, report) = project.report(&["fix", "--sandbox", "bwrap", "--budget", "2s"]);
        assert!(
            code != 0 && project.state() == before,
            "{good_starts}: {report:#}"
        );

        // One good start fewer, since a verdict needs fewer runs.
        project
            .write("../starts", "\n")
            .write("library/fines.py", FINES);
        let (code, report) = project.report(&["verify", "--sandbox", "bwrap", "--base", "HEAD"]);
        assert!(
            code != 0 && report["approved"] == false,
            "{good_starts}: {report:#}"
        );
    }
}
