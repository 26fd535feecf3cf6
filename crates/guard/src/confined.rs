//! What a sandbox would stop anyway. Refusing it first tells the agent why, and leaves a record.

use camino::{Utf8Path, Utf8PathBuf};

use crate::args::{Args, Invocation, listed};
use crate::commands::subcommands::{self, Table, row};
use crate::eval::Machine;
use crate::judge::Judge;
use crate::paths::below;
use crate::{mark, rules};

const WORK_OFFLINE: &str =
    "Work with what is installed. If something is missing, say so in your last message.";
const OFFLINE: &str = "--offline --no-index --frozen --prefer-offline";
const NEEDS_NETWORK: &[Table] = &[Table {
    rule: &rules::NETWORK,
    does: "needs the network, which the sandbox does not have",
    instead: WORK_OFFLINE,
    rows: &[
        row("npm pnpm yarn bun", "install|i|ci|add|update|upgrade|publish").unless("run --offline"),
        row("pip pip3 pipx", "install|download").unless(OFFLINE),
        row("uv poetry pdm", "add|install|sync|lock|publish").unless("run --offline --no-index"),
        row("cargo", "install|fetch|update|publish|search").unless("test run --offline --frozen"),
        row("go", "get"),
        row("apt apt-get dnf yum apk brew conda mamba", "install|update|upgrade|add"),
        row("gem bundle composer", "install|update|require").unless("--local"),
        row("gh glab tea", "api|auth|issue|mr|pr|release|repo|run"),
    ],
}];
const FETCHERS: &str = "curl wget http https xh aria2c";
const FETCHERS_VALUED: &str = "-o -O -H -d -X -A -u -e -F -T -w -m -b -c --output --header --data --data-raw --data-binary --json --request --max-time --write-out";
const DIALLERS: &str = "ssh sftp ftp telnet nc ncat netcat ping dig nslookup host";
const HARMLESS_DEVICES: [&str; 3] = ["/dev", "/proc/self", "/tmp"];

/// A sandbox with no network.
#[derive(Debug, Clone, Copy)]
pub struct Confines<'a> {
    /// Beside the repository and the temporary folder.
    pub writable: &'a [Utf8PathBuf],
    /// All uncommitted work there is the agent's, so it may delete that unasked.
    pub is_agents_own: bool,
}

impl Judge<'_> {
    pub(crate) fn check_network(&mut self, call: &Invocation<'_>) {
        subcommands::check(self, call, NEEDS_NETWORK);
        let is_remote = match call.program {
            program if listed(FETCHERS, program) => {
                let operands = Args::parse(call.args, FETCHERS_VALUED).operands;
                let mut urls = operands.iter().filter(|word| word.contains("://"));
                urls.any(|url| is_elsewhere(url))
                    || operands.first().is_some_and(|url| url.contains('.') && is_elsewhere(url))
            }
            program if listed(DIALLERS, program) => {
                let args = Args::parse(call.args, "-p -i -o -c -w -W -q");
                !args.has("-l -U") && is_elsewhere(args.operand(0))
            }
            "scp" | "rsync" => call.args.iter().any(|arg| !arg.starts_with('-') && is_address(arg)),
            "git" => {
                let (_, words) = Args::leading(call.args, "-C -c");
                match words.split_first() {
                    Some((verb, rest)) if verb == "clone" => rest.iter().any(|arg| is_address(arg)),
                    Some((verb, _)) => listed("fetch pull push ls-remote", verb),
                    None => false,
                }
            }
            _ => false,
        };
        if is_remote {
            let program = mark::shown(call.program);
            let reason =
                format!("{program} would reach the network, which the sandbox does not have.");
            self.refuse(&rules::NETWORK, reason, WORK_OFFLINE);
        }
    }

    pub(crate) fn check_write(&mut self, path: &Utf8Path) {
        let Some(Confines { writable, .. }) = self.confines else { return };
        let own = [&self.place.root, &self.place.temp].map(|folder| folder.as_path());
        let mut folders = own
            .into_iter()
            .chain(writable.iter().map(|folder| folder.as_path()))
            .chain(HARMLESS_DEVICES.map(Utf8Path::new));
        let is_inside = folders.any(|folder| below(path, folder).is_some());
        if !is_inside && self.scope.machine == Machine::Local && mark::is_known(path.as_str()) {
            let reason = format!("{} is outside the worktree.", self.shown(path));
            self.refuse_path(
                &rules::WRITE_OUTSIDE,
                path,
                reason,
                "Write in the worktree, or in $TMPDIR.",
            );
        }
    }
}

fn is_address(word: &str) -> bool {
    word.split('/').next().is_some_and(|start| start.contains(':')) && is_elsewhere(word)
}

/// Whether a URL or a host is known, and is not this machine.
fn is_elsewhere(address: &str) -> bool {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let name = host.split(':').next().unwrap_or(host);
    let is_own = listed("localhost 0.0.0.0", &name.to_lowercase())
        || host.starts_with("[::")
        || name.parse().is_ok_and(|address: std::net::Ipv4Addr| address.is_loopback());
    scheme != "file" && !name.is_empty() && !is_own && mark::is_known(name)
}
