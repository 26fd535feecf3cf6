//! Commands to paste, in which every name stays one word of plain text.

use camino::Utf8Path;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Posix,
    Fish,
    PowerShell,
}

pub(super) struct Commands<'a> {
    /// The name of the user's shell.
    pub shell: Option<String>,
    /// `None` for a shell whose quoting we do not know, which gets the commands of `sh`.
    syntax: Option<Syntax>,
    root: &'a Utf8Path,
    from: Option<&'a Utf8Path>,
}

impl<'a> Commands<'a> {
    pub fn new(root: &'a Utf8Path, from: Option<&'a Utf8Path>) -> Self {
        let path = std::env::var("SHELL").unwrap_or_default();
        let shell = Utf8Path::new(&path).file_stem().map(str::to_owned);
        let syntax = match shell.as_deref() {
            None if cfg!(windows) => Some(Syntax::PowerShell),
            None | Some("sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "mksh") => {
                Some(Syntax::Posix)
            }
            Some("fish") => Some(Syntax::Fish),
            Some("pwsh" | "powershell") => Some(Syntax::PowerShell),
            Some(_) => None,
        };
        Self { shell, syntax, root, from }
    }

    pub fn knows_shell(&self) -> bool {
        self.syntax.is_some()
    }

    /// `None` for a word with a control character, which a terminal would not show as it is.
    fn quote(&self, word: &str) -> Option<String> {
        let signs = if self.syntax == Some(Syntax::PowerShell) { "/._-" } else { "/._-+:," };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || signs.contains(c);
        if word.contains(char::is_control) {
            return None;
        } else if !word.is_empty() && word.chars().all(is_plain) {
            return Some(word.to_owned());
        }
        let escape = |c: char| match (self.syntax.unwrap_or(Syntax::Posix), c) {
            (Syntax::Posix, '\'') => r"'\''".to_owned(),
            (Syntax::Fish, '\'' | '\\') => format!("\\{c}"),
            // It also takes the typographic quotes for quotes.
            (Syntax::PowerShell, '\'' | '\u{2018}'..='\u{201b}') => format!("{c}{c}"),
            _ => c.to_string(),
        };
        Some(format!("'{}'", word.chars().map(escape).collect::<String>()))
    }

    pub fn of(&self, words: &[&str]) -> Option<String> {
        let quoted: Option<Vec<_>> = words.iter().map(|word| self.quote(word)).collect();
        quoted.map(|words| words.join(" "))
    }

    /// Of a program that takes `-C`.
    pub fn in_folder(&self, program: &str, folder: &Utf8Path, args: &[&str]) -> Option<String> {
        let place = if self.from == Some(folder) { &[][..] } else { &["-C", folder.as_str()] };
        self.of(&[&[program], place, args].concat())
    }

    pub fn baba(&self, args: &[&str]) -> Option<String> {
        self.in_folder("baba", self.root, args)
    }

    pub fn git(&self, args: &[&str]) -> Option<String> {
        self.in_folder("git", self.root, args)
    }

    /// Git would take a `*` in a file's name for a pattern, however it is quoted.
    pub fn git_on(&self, args: &[&str], files: &[&str]) -> Option<String> {
        let literal = |file: &&str| match file.contains(['*', '?', '[', '\\', ':']) {
            true => format!(":(literal){file}"),
            false => (*file).to_owned(),
        };
        let files: Vec<_> = files.iter().map(literal).collect();
        self.git(&[args, &["--"], &Vec::from_iter(files.iter().map(String::as_str))].concat())
    }

    pub fn put_first_on_path(&self, folder: &Utf8Path) -> Option<String> {
        let quoted = self.quote(folder.as_str())?;
        Some(match self.syntax.unwrap_or(Syntax::Posix) {
            Syntax::Posix => format!("export PATH={quoted}:\"$PATH\""),
            Syntax::Fish => format!("fish_add_path --move {quoted}"),
            Syntax::PowerShell => {
                let quoted = if quoted.starts_with('\'') { quoted } else { format!("'{quoted}'") };
                format!("$env:PATH = {quoted} + [IO.Path]::PathSeparator + $env:PATH")
            }
        })
    }
}
