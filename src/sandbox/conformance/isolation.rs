//! What tests can reach of the machine.

use std::net::TcpListener;
use std::time::Duration;

use super::rig::{BackEnd, Rig, output, quoted, run, shell};

pub fn tests_get_only_allowed_variables_and_no_credentials(mut rig: Rig) {
    rig.env.extend([
        ("OPENAI_API_KEY", "hush-1".into()),
        ("WANTED", "it's\nhere".into()),
    ]);
    rig.settings.env = vec!["WANTED".into(), "SET=a=b".into(), "UNSET".into()];
    rig.write("home/.ssh/id", "hush-2")
        .write("home/.netrc", "hush-3")
        .write("home/.config/gh/hosts", "hush-4");
    rig.outside(
        "git config http.extraHeader hush-5 && git remote add origin https://me:hush-6@forge.invalid/x",
    );
    let home = quoted(&rig.base.join("home"));
    let script = format!(
        "env; cat .git/config /proc/self/environ /proc/$PPID/environ; cd {home} && cat .ssh/id .netrc .config/gh/* notes"
    );
    let seen = run(&mut rig.workspace(), &script).output;
    assert!(
        seen.contains("WANTED=it's\nhere") && seen.contains("SET=a=b"),
        "{seen}"
    );
    assert!(!seen.contains("hush") && !seen.contains("UNSET"), "{seen}");
    assert_eq!(
        seen.contains("mine"),
        rig.back_end != BackEnd::Docker,
        "{seen}"
    );
}

pub fn only_bound_paths_are_written_outside(mut rig: Rig) {
    rig.write("beside", "kept").write("data/rows", "");
    rig.settings.bind = vec!["../data".into()];
    let sandbox = rig.sandbox();
    assert!(sandbox.safe_mode() && sandbox.shares_state());
    let mut workspace = sandbox.workspace().unwrap();
    let (base, exchange) = (quoted(&rig.base), quoted(workspace.exchange()));
    let script = format!(
        "for to in {base}/beside {base}/home/notes {base}/repo/a.txt {base}/data/rows {exchange}/note; do printf new >\"$to\"; done"
    );
    run(&mut workspace, &script);
    let found = ["beside", "home/notes", "repo/a.txt", "data/rows"].map(|path| rig.read(path));
    assert_eq!(found, ["kept", "mine", "a", "new"]);
    assert_eq!(
        std::fs::read(workspace.exchange().join("note")).unwrap(),
        b"new"
    );
}

pub fn the_network_is_closed_exactly_when_that_is_claimed(mut rig: Rig) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let script = format!(
        "python3 -c 'import socket
own = socket.create_server((\"127.0.0.1\", 0))
socket.create_connection(own.getsockname())
print(socket.socket().connect_ex((\"127.0.0.1\", {})) != 0)'",
        listener.local_addr().unwrap().port()
    );
    for network in [false, true] {
        rig.settings.network = Some(network);
        let sandbox = rig.sandbox();
        let closed = output(&mut sandbox.workspace().unwrap(), &script) == "True\n";
        assert_eq!(closed, !network && rig.back_end != BackEnd::Local);
        assert_eq!(closed, sandbox.enforced().contains(&"no network".into()));
    }
}

pub fn a_server_answers_in_lines_after_its_starting_thread_has_ended(mut rig: Rig) {
    rig.settings.timeout = Some(Duration::from_millis(1));
    let (mut workspace, patient) = (rig.workspace(), Duration::from_secs(60));
    let echo = shell("while read -r line && [ $line != bye ]; do echo \"<$line>\"; done");
    let mut server = std::thread::scope(|scope| scope.spawn(|| workspace.serve(&echo)).join())
        .unwrap()
        .unwrap();
    assert_eq!(server.receive(Duration::from_millis(200)).unwrap(), None);
    server.send("one").unwrap();
    assert_eq!(
        server.receive(patient).unwrap().as_deref(),
        Some("<one>"),
        "{}",
        server.log()
    );
    server.send("bye").unwrap();
    assert_eq!(server.receive(patient).unwrap(), None);
}
