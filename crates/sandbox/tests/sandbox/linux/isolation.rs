//! Sockets, processes and variables. Every listener is the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::process::{Command, Stdio};

use baba_sandbox::Confinement::{Landlock, Namespaces};
use baba_sandbox::{Ending, Job, Sandbox, Spec};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::BOTH;
use super::scene::{PATIENCE, Scene, Shell};

super::tests! {
    only_a_set_up_command_reaches_the_hosts_loopback: BOTH,
    python_reaches_no_unix_socket_of_the_hosts: BOTH,
    python_has_a_loopback_and_terminals_of_its_own: &[Namespaces],
    no_key_is_in_any_environment: BOTH,
    other_processes_are_out_of_reach: BOTH,
    an_inherited_descriptor_is_closed: BOTH,
    no_privilege_is_left: BOTH,
    landlock_is_the_fallback: &[Landlock],
}

fn only_a_set_up_command_reaches_the_hosts_loopback(scene: Scene) {
    let sandbox = scene.open();
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0"), UdpSocket::bind("127.0.0.1:0"));
    let (tcp, udp) = (tcp.unwrap(), udp.unwrap());
    udp.set_nonblocking(true).unwrap();
    sandbox.sh(&format!("echo x > /dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port()));
    assert!(udp.recv(&mut [0; 8]).is_err());

    let connect = format!("echo x > /dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port());
    sandbox.refuses(&connect);
    let script = format!("{connect} && ! cat {}", scene.write("secret", "CANARY"));
    let ran = sandbox.job(Job { network: true, ..Job::new(&script, PATIENCE) });
    assert_eq!(ran.ending, Ending::Exit(0), "{}", ran.output);
}

fn python_reaches_no_unix_socket_of_the_hosts(scene: Scene) {
    let path = scene.root.join("socket");
    let name = SocketAddr::from_abstract_name(path.as_str()).unwrap();
    let _listeners = [UnixListener::bind(&path).unwrap(), UnixListener::bind_addr(&name).unwrap()];
    let sandbox = scene.open();
    sandbox.ok("python3 -c 'import socket; socket.socketpair()'");
    for address in [format!("{path}"), format!("\\0{path}")] {
        sandbox.refuses(&format!(
            "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{address}\")'"
        ));
    }
}

fn python_has_a_loopback_and_terminals_of_its_own(scene: Scene) {
    let script = r#"
import multiprocessing, os, socket
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(("localhost", server.getsockname()[1]))
for path in ["/tmp/socket", "socket"]:
    unix = socket.create_server(path, family=socket.AF_UNIX)
    socket.socket(socket.AF_UNIX).connect(path)
os.rename("/tmp/socket", "/tmp/other")
os.mkdir("/tmp/folder")
os.rename("/tmp/other", "/tmp/folder/socket")
multiprocessing.Lock()
os.openpty()
"#;
    scene.write("work/own.py", script);
    scene.open().ok("python3 own.py");
}

fn no_key_is_in_any_environment(scene: Scene) {
    let mut caller = scene.caller("env; cat /proc/*/environ | tr '\\0' '\\n' | grep CANARY");
    caller.env("SOME_API_KEY", "CANARY").env("HTTPS_PROXY", "CANARY").env("LC_TIME", "C");
    caller.status().unwrap();
    let said = scene.read("said");
    assert!(!said.contains("CANARY"));
    assert!(said.contains("LC_TIME=C\n") && said.contains("GIT_OPTIONAL_LOCKS=0\n"));
}

fn other_processes_are_out_of_reach(scene: Scene) {
    let mut other = Command::new("cat").env("KEY", "CANARY").stdin(Stdio::piped()).spawn().unwrap();
    let (sandbox, id) = (scene.open(), other.id());
    sandbox.refuses(&format!("cat /proc/{id}/environ"));
    sandbox.refuses("readlink /proc/$PPID/fd/0");
    if !sandbox.gaps().iter().any(|gap| gap.contains("signal")) {
        sandbox.refuses(&format!("kill -0 {id}"));
        assert_eq!(sandbox.ok("kill -KILL $PPID 2> /dev/null; echo on"), "on\n");
    }
    assert!(other.wait().unwrap().success());
}

fn an_inherited_descriptor_is_closed(scene: Scene) {
    let file = std::fs::File::open(scene.write("secret", "CANARY")).unwrap();
    let inheritable = rustix::io::dup(file).unwrap();
    scene.open().refuses(&format!("cat <&{}", std::os::fd::AsRawFd::as_raw_fd(&inheritable)));
}

fn no_privilege_is_left(scene: Scene) {
    let status = scene.open().ok("cat /proc/self/status");
    for line in ["CapEff:\t0000000000000000", "CapPrm:\t0000000000000000", "NoNewPrivs:\t1"] {
        assert!(status.contains(line), "{status}");
    }
}

fn landlock_is_the_fallback(mut scene: Scene) {
    // As in a container. A filter binds only the thread that applies it, and what that starts.
    let refusing = |calls: &[libc::c_long], spec: Spec| {
        let calls = calls.iter().map(|&call| (call, Vec::new())).collect();
        let (refusal, arch) = (SeccompAction::Errno(1), std::env::consts::ARCH.try_into().unwrap());
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, refusal, arch).unwrap();
        let open = move || {
            seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
            Sandbox::open(spec)
        };
        std::thread::spawn(open).join().unwrap()
    };
    scene.spec.wanted = None;
    for call in [libc::SYS_unshare, libc::SYS_mount, libc::SYS_pivot_root] {
        assert_eq!(refusing(&[call], scene.spec.clone()).unwrap().confinement(), Landlock);
    }
    for call in [libc::SYS_landlock_create_ruleset, libc::SYS_landlock_restrict_self] {
        let error = refusing(&[libc::SYS_unshare, call], scene.spec.clone()).unwrap_err();
        assert!(error.to_string().contains("--sandbox none"), "{error}");
    }
}
