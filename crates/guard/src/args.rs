//! A program's arguments, split into flags and operands.

/// Whether `word` is one of the space-separated words of `list`.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// The name that rules know a program by: no folder, no `.exe`, in lower case.
pub(crate) fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    [".exe", ".cmd"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name).to_owned()
}

/// One simple command, expanded, with its wrappers taken off.
pub(crate) struct Invocation<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    pub stdin: &'a str,
}

#[derive(Debug, Default)]
pub(crate) struct Args<'a> {
    flags: Vec<(String, Option<&'a str>)>,
    pub operands: Vec<&'a str>,
    /// How many operands come before `--`, if there is one.
    pub dashes: Option<usize>,
}

impl<'a> Args<'a> {
    /// Flags may come anywhere. Those in `valued` take a value.
    pub fn parse(mut words: &'a [String], valued: &str) -> Self {
        let mut args = Self::default();
        while let [operand, rest @ ..] = args.take_flags(words, valued) {
            args.operands.push(operand);
            words = rest;
        }
        args
    }

    /// The flags before the first operand, and the words from there on.
    pub fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut args = Self::default();
        let rest = args.take_flags(words, valued);
        (args, rest)
    }

    fn take_flags(&mut self, mut words: &'a [String], valued: &str) -> &'a [String] {
        while let [word, rest @ ..] = words
            && self.dashes.is_none()
            && word.len() > 1
            && word.starts_with('-')
        {
            words = rest;
            let mut next = || words.split_off_first().map(String::as_str);
            if word == "--" {
                self.dashes = Some(self.operands.len());
            } else if listed(valued, word) {
                self.flags.push((word.clone(), next()));
            } else if word.starts_with("--") {
                let (name, value) = word
                    .split_once('=')
                    .map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
                self.flags.push((name.to_owned(), value));
            } else {
                for (at, letter) in word.char_indices().skip(1).take(32) {
                    let (name, attached) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    if listed(valued, &name) {
                        self.flags.push((
                            name,
                            if attached.is_empty() { next() } else { Some(attached) },
                        ));
                        break;
                    }
                    self.flags.push((name, None));
                }
            }
        }
        words
    }

    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|(name, _)| listed(names, name))
    }

    pub fn count(&self, flag: &str) -> usize {
        self.flags.iter().filter(|(name, _)| name == flag).count()
    }

    /// Like [`Self::has`], for programs that accept the start of a long flag.
    pub fn has_abbreviated(&self, names: &str) -> bool {
        let abbreviates =
            |flag: &str| flag.len() > 3 && names.split(' ').any(|name| name.starts_with(flag));
        self.has(names) || self.flags.iter().any(|(name, _)| abbreviates(name))
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.flags
            .iter()
            .filter(|(name, _)| listed(names, name))
            .filter_map(|flag| flag.1)
            .collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub fn operands_from(&self, index: usize) -> &[&'a str] {
        self.operands.get(index..).unwrap_or_default()
    }
}
