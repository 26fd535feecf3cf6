//! PowerShell's and cmd's commands, as the POSIX commands that do the same.

use crate::Shell;
use crate::args::{listed, program_name};
use crate::judge::Judge;
use crate::mark::{DOWNLOAD, UNKNOWN};

/// The names of a cmdlet, and the command that it stands for.
const EQUIVALENTS: &[(&str, &str)] = &[
    ("remove-item ri rm del erase rd rmdir", "rm"),
    ("get-content gc cat type", "cat"),
    ("set-location sl cd chdir", "cd"),
    ("push-location", "pushd"),
    ("pop-location", "popd"),
    ("get-location", "pwd"),
    ("set-content add-content ac out-file tee-object clear-content", "tee"),
    ("copy-item cpi copy", "cp"),
    ("move-item mi move rename-item ren", "mv"),
    ("new-item ni", "touch"),
    ("write-output write-host write", "echo"),
    ("select-string sls findstr", "grep"),
    ("select-object select sort-object out-string out-host where-object where ?", "cat"),
    ("get-childitem gci dir ls get-item gi", "find"),
    ("invoke-webrequest iwr invoke-restmethod irm", "curl"),
    ("invoke-expression iex", "eval"),
    ("format-volume clear-disk", "mkfs"),
    ("join-path", "join-path"),
];
/// The parameters whose value is not a path.
const VALUED: &str = "erroraction ea encoding value totalcount tail head first last itemtype exclude depth method headers body context";

impl Judge<'_> {
    pub(super) fn invoke_cmdlet(&mut self, words: &[String], stdin: &str) -> String {
        let Some((name, args)) = words.split_first() else { return String::new() };
        let name = program_name(name);
        let Some(&(_, program)) = EQUIVALENTS.iter().find(|row| listed(row.0, &name)) else {
            let printed = self.invoke(words, stdin);
            return if name == "new-object"
                && args.iter().any(|arg| arg.to_ascii_lowercase().contains("webclient"))
            {
                DOWNLOAD.into()
            } else {
                printed
            };
        };
        self.custom_rules(&name, args);
        let (mut operands, mut filter, mut recurses, mut saved_to) =
            (Vec::new(), None, false, None);
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let lower = arg.to_ascii_lowercase();
            match lower
                .strip_prefix('-')
                .or(lower.strip_prefix('/').filter(|letter| letter.len() == 1))
            {
                Some("whatif") => return UNKNOWN.into(),
                Some("filter" | "include") => filter = args.next(),
                Some("outfile") => saved_to = args.next(),
                Some("pattern") => operands.splice(0..0, args.next().cloned()).for_each(drop),
                Some(flag) if listed(VALUED, flag) => drop(args.next()),
                Some(flag) => {
                    recurses |= flag == "s" || !flag.is_empty() && "recurse".starts_with(flag)
                }
                None if program == "eval" => operands.push(arg.clone()),
                None => operands.push(self.expand_tilde(&arg.replace('\\', "/"))),
            }
        }
        let mut command = vec![program.to_owned()];
        match program {
            "eval" => return self.run_text(&(operands.join(" ") + stdin), Shell::PowerShell, ""),
            "join-path" => return operands.join("/"),
            "curl" => {
                command.extend(saved_to.into_iter().flat_map(|file| ["-o".into(), file.clone()]))
            }
            "mkfs" => operands = vec!["/dev/disk".into()],
            "tee" => operands.truncate(1),
            "rm" if operands.is_empty() => operands.extend(stdin.lines().map(str::to_owned)),
            "find" if filter.is_none() && !recurses => {
                return if operands.is_empty() { "*".into() } else { operands.join("\n") };
            }
            "find" => {
                operands.extend(filter.into_iter().flat_map(|name| ["-name".into(), name.clone()]))
            }
            _ => {}
        }
        command.extend((program == "rm" && recurses).then(|| "-r".into()));
        command.extend(operands);
        let printed = self.invoke(&command, stdin);
        if program == "tee" && name != "tee-object" { String::new() } else { printed }
    }

    /// The text after `cmd /c`.
    pub(super) fn run_cmd(&mut self, text: &str) -> String {
        let text = text.replace("%USERPROFILE%", "~").replace("%TEMP%", self.place.temp.as_str());
        let words = |command: &str| {
            Vec::from_iter(command.split_whitespace().map(|word| word.trim_matches('"').to_owned()))
        };
        text.split(['&', '|']).map(|command| self.invoke_cmdlet(&words(command), "")).collect()
    }
}
