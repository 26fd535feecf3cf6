//! What programs print: files, downloads, names, or what came down the pipe.

use crate::args::{Args, Invocation, listed};
use crate::judge::Judge;
use crate::mark::{self, DOWNLOAD, UNKNOWN};

/// Programs that print their files, or else their input: the flags that take a value, and whether
/// lines come out unchanged.
const PRINTERS: &[(&str, &str, bool)] = &[
    ("cat bat batcat less more most tac pv sort uniq shuf sponge", "", true),
    ("head tail", "-n -c", true),
    (
        "nl rev fold fmt pr column expand paste join comm strings od xxd hexdump hd base64 base32 iconv zcat gunzip gzip xz bzip2 zless diff sdiff colordiff delta view vi vim nvim nano pygmentize glow envsubst",
        "",
        false,
    ),
    ("cut", "-d -f -c -b", false),
];
const SEARCH_VALUED: &str = "-e -f -A -B -C -m -g -t -T -d -j --regexp --file --include --exclude --exclude-dir --glob --iglob --type --max-count --context";
const CURL_VALUED: &str = "-o -d -F -T -H -X -u -A -e -b -c -m -w -x -K -E --output --data --data-binary --data-raw --data-urlencode --json --form --upload-file --header --request --user --key --cert --cacert --netrc-file";

pub(super) fn output(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    match call.program {
        "curl" | "wget" | "http" | "https" | "xh" | "fetch" | "aria2c" => transfer(judge, call),
        "nc" | "ncat" | "netcat" | "socat" | "mail" | "sendmail" | "pbcopy" | "xclip" => {
            judge.expose(call.stdin);
            UNKNOWN.into()
        }
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => search(judge, call),
        "sed" | "gsed" | "awk" | "gawk" | "mawk" | "jq" | "yq" => edit(judge, call),
        "tr" => mark::residue(call.stdin),
        "tee" => {
            let args = Args::parse(call.args, "");
            args.operands
                .iter()
                .for_each(|file| judge.store(file, call.stdin, args.has("-a --append")));
            call.stdin.to_owned()
        }
        "ls" => {
            let args = Args::parse(call.args, "");
            let names = if args.operands.is_empty() { vec!["*"] } else { args.operands };
            names.join("\n")
        }
        "sha256sum" | "sha512sum" | "shasum" if Args::parse(call.args, "").has("-c --check") => {
            // A download whose checksum is checked is a known file.
            judge.spend(judge.written.values().map(|content| content.len() + 16).sum());
            judge.written.retain(|_, content| !content.contains(DOWNLOAD));
            UNKNOWN.into()
        }
        program => {
            let Some((_, valued, keeps_lines)) = PRINTERS.iter().find(|row| listed(row.0, program))
            else {
                return UNKNOWN.into();
            };
            let args = Args::parse(call.args, valued);
            let only_names =
                program == "cut" && args.value("-d") == Some("=") && args.value("-f") == Some("1");
            if only_names || program == "diff" && args.has("-q --brief") {
                return UNKNOWN.into();
            }
            let text = contents(judge, &args.operands, call.stdin);
            if *keeps_lines { text } else { mark::residue(&text) }
        }
    }
}

fn contents(judge: &mut Judge<'_>, files: &[&str], stdin: &str) -> String {
    let is_stdin = |file: &&str| matches!(*file, "-" | "/dev/stdin");
    let mut text = if files.is_empty() || files.iter().any(is_stdin) {
        stdin.to_owned()
    } else {
        String::new()
    };
    text.extend(files.iter().filter(|file| !is_stdin(file)).map(|file| judge.read(file)));
    text
}

fn search(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let args = Args::parse(call.args, SEARCH_VALUED);
    let pattern = args.value("-e --regexp").unwrap_or(args.operand(0));
    let only_names = args.has("-o")
        && pattern.starts_with('^')
        && !pattern.contains('.')
        && pattern.ends_with(['=', '*', '+'])
        && !pattern.contains("=[");
    let files = args.operands_from(usize::from(!args.has("-e -f --regexp --file")));
    let globs = args.values("--include -g --glob --iglob");
    if args.has("-l -L --files-with-matches --files-without-match --files") {
        let names =
            globs.iter().filter(|glob| !glob.starts_with('!')).map(|glob| (*glob).to_owned());
        return judge.select_names(files, &Vec::from_iter(names)) + "\n";
    } else if only_names || args.has("-q -c --quiet --silent --count") {
        return UNKNOWN.into();
    }
    let mut text = contents(judge, files, call.stdin);
    if args.has("-r -R --recursive") || !call.program.ends_with("grep") {
        for folder in if files.is_empty() { &["."] } else { files } {
            text += &judge.search(folder, &globs);
            text += &super::grep::secrets_found(judge, call.program, &args, folder);
        }
    }
    text
}

fn edit(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let is_query = call.program.ends_with('q');
    let args =
        Args::parse(call.args, if is_query { "-f -o" } else { "-e -f -F -v --expression --file" });
    let has_script = !is_query && args.has("-e -f --expression --file");
    let files = args.operands_from(usize::from(!has_script));
    if args.has("-i --in-place --inplace") {
        files.iter().for_each(|file| judge.write(file));
        return String::new();
    }
    let script = args.value("-e --expression").unwrap_or(args.operand(0)).replace(' ', "");
    let hides_values = script.contains("=.*")
        && script.starts_with('s')
        && !script.contains('&')
        && !args.has("-n")
        || args.value("-F") == Some("=")
            && script.contains("print$1")
            && !script.contains("$2")
            && !script.contains("$0")
        || is_query && script == "keys";
    if hides_values { UNKNOWN.into() } else { mark::residue(&contents(judge, files, call.stdin)) }
}

fn transfer(judge: &mut Judge<'_>, call: &Invocation<'_>) -> String {
    let is_wget = call.program == "wget";
    let args = Args::parse(
        call.args,
        if is_wget { "-O -o -P --output-document --post-file --body-file" } else { CURL_VALUED },
    );
    let bodies =
        args.values("-d -F --data --data-binary --data-raw --data-urlencode --json --form");
    let attached = bodies
        .iter()
        .filter_map(|body| body.split_once('@').or(body.split_once("=<"))?.1.split(';').next());
    for file in attached.chain(args.values("-T --upload-file --post-file --body-file")) {
        let content = contents(judge, &[&judge.expand_tilde(file)], call.stdin);
        judge.expose(&content);
    }
    bodies.iter().for_each(|body| judge.expose(body));
    let address = args.operands.iter().find(|operand| operand.contains("://"));
    let named = address
        .and_then(|address| address.rsplit('/').next())
        .filter(|_| is_wget || args.has("-O --remote-name"));
    match args.value(if is_wget { "-O --output-document" } else { "-o --output" }).or(named) {
        None | Some("-" | "/dev/stdout") => DOWNLOAD.into(),
        Some(file) => {
            judge.store(file, DOWNLOAD, false);
            UNKNOWN.into()
        }
    }
}
