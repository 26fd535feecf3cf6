//! A script as a flat list of commands, with what joins each to the next.

use std::iter::Peekable;
use std::str::Chars;

use crate::lists;

/// What follows a longer script is not read.
const MAX_COMMANDS: usize = 2_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Join {
    /// A line break or `;`.
    #[default]
    Then,
    And,
    Or,
    Pipe,
    Background,
}

#[derive(Debug, Default)]
pub struct Command {
    /// From the program on, without quotes and redirections. Empty for a bare assignment.
    pub words: Vec<String>,
    pub join: Join,
    /// How many groups, loops and branches are open around it.
    pub depth: usize,
    /// It follows `if`, `while` or `!`, so the shell goes on when it fails.
    pub is_tested: bool,
    /// The scripts inside its `$(…)`.
    pub substitutions: Vec<String>,
    /// The text of its here-document.
    pub input: String,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| baba_repo::path::name(word))
    }

    pub fn is(&self, words: &[&str]) -> bool {
        self.words == words
    }
}

#[derive(Default)]
struct Lexer {
    commands: Vec<Command>,
    current: Command,
    word: Option<String>,
    has_assignment: bool,
    /// The next word names a redirection's file, or with `true` a here-document's end.
    redirection: Option<bool>,
    /// The end of a here-document that starts on the next line, and its command.
    heredoc: Option<(String, usize)>,
    depth: usize,
}

type Input<'a> = Peekable<Chars<'a>>;

pub fn commands(script: &str) -> Vec<Command> {
    let (mut lexer, mut input) = (Lexer::default(), script.chars().peekable());
    while let Some(c) = input.next().filter(|_| lexer.commands.len() < MAX_COMMANDS) {
        lexer.read(c, &mut input);
    }
    lexer.end_command(Join::Then);
    lexer.commands
}

/// Up to the bracket that closes one which was just read.
fn enclosed(input: &mut Input<'_>, open: char, close: char) -> String {
    let mut depth = 1usize;
    let inside = input.take_while(|c| {
        depth = if *c == close { depth - 1 } else { depth + usize::from(*c == open) };
        depth > 0
    });
    inside.collect()
}

impl Lexer {
    fn push(&mut self, text: &str) {
        self.word.get_or_insert_default().push_str(text);
    }

    fn read(&mut self, c: char, input: &mut Input<'_>) {
        match c {
            ' ' | '\t' | '\r' => self.end_word(),
            '#' if self.word.is_none() => while input.next_if(|c| *c != '\n').is_some() {},
            '\\' => match input.next() {
                Some('\n') | None => {}
                Some(c) => self.word.get_or_insert_default().push(c),
            },
            '\'' => self.push(&input.take_while(|c| *c != '\'').collect::<String>()),
            '"' => {
                self.push("");
                while let Some(c) = input.next().filter(|c| *c != '"') {
                    let escaped = (c == '\\').then(|| input.next()).flatten();
                    match escaped {
                        Some(c) => self.word.get_or_insert_default().push(c),
                        None => self.expand(c, input),
                    }
                }
            }
            '\n' => {
                self.end_command(Join::Then);
                self.read_heredoc(input);
            }
            ';' => self.end_command(Join::Then),
            '|' if input.next_if_eq(&'|').is_some() => self.end_command(Join::Or),
            '|' => self.end_command(Join::Pipe),
            '&' if input.next_if_eq(&'&').is_some() => self.end_command(Join::And),
            '&' if input.peek() == Some(&'>') => self.end_word(),
            '&' => self.end_command(Join::Background),
            '<' | '>' => {
                self.word.take_if(|word| word.chars().all(|c| c.is_ascii_digit()));
                self.end_word();
                let rest: String =
                    std::iter::from_fn(|| input.next_if(|c| "<>&-".contains(*c))).collect();
                self.redirection = Some(c == '<' && matches!(&*rest, "<" | "<-"));
            }
            '(' | ')' => {
                self.end_command(Join::Then);
                self.depth = if c == '(' { self.depth + 1 } else { self.depth.saturating_sub(1) };
            }
            c => self.expand(c, input),
        }
    }

    fn expand(&mut self, c: char, input: &mut Input<'_>) {
        if c == '$' && input.next_if_eq(&'{').is_some() {
            return self.push(&format!("${{{}}}", enclosed(input, '{', '}')));
        }
        let inner = match c {
            '`' => enclosed(input, '\0', '`'),
            '$' if input.next_if_eq(&'(').is_some() => enclosed(input, '(', ')'),
            c => return self.word.get_or_insert_default().push(c),
        };
        self.push(&format!("$({inner})"));
        self.current.substitutions.push(inner);
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        match (self.redirection.take(), &*word) {
            (Some(true), _) => self.heredoc = Some((word, self.commands.len())),
            (Some(false), _) => {}
            _ if !self.current.words.is_empty() => self.current.words.push(word),
            (_, "if" | "while" | "until") => {
                (self.depth, self.current.is_tested) = (self.depth + 1, true)
            }
            (_, "elif" | "!") => self.current.is_tested = true,
            (_, "{") => self.depth += 1,
            (_, "}" | "fi" | "done" | "esac") => self.depth = self.depth.saturating_sub(1),
            (_, "then" | "else" | "do") => {}
            _ if word.split_once('=').is_some_and(|(name, _)| is_name(name)) => {
                self.has_assignment = true
            }
            _ => {
                self.depth += usize::from(lists("for case", &word));
                self.current.words.push(word);
            }
        }
    }

    fn end_command(&mut self, join: Join) {
        self.end_word();
        if !self.current.words.is_empty() || std::mem::take(&mut self.has_assignment) {
            self.has_assignment = false;
            self.commands.push(Command {
                join,
                depth: self.depth,
                ..std::mem::take(&mut self.current)
            });
        } else if join != Join::Then
            && let Some(last) = self.commands.last_mut()
        {
            // What follows a group applies to the command that ends it.
            last.join = join;
        }
    }

    fn read_heredoc(&mut self, input: &mut Input<'_>) {
        let Some((end, owner)) = self.heredoc.take() else { return };
        while input.peek().is_some() {
            let line: String = input.take_while(|c| *c != '\n').collect();
            match self.commands.get_mut(owner) {
                Some(command) if line.trim() != end => command.input.extend([&*line, "\n"]),
                _ => break,
            }
        }
    }
}
