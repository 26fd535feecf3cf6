//! Enough of PowerShell to find its commands. Expressions are kept as words, so that any text with
//! balanced quotes and brackets parses.

use super::SyntaxError::{Missing, Stray, TooDeep};
use super::{
    Assignment, Command, Cursor, Joint, Kind, MAX_DEPTH, Modifier, Parsed, Part, Redirect, Script,
    Step, Word, is_name_char, push_char, script_of,
};

pub(super) fn parse(text: &str) -> Parsed<Script> {
    Parser { text: Cursor { rest: text }, depth: 0 }.list(None)
}

struct Parser<'t> {
    text: Cursor<'t>,
    depth: usize,
}

impl Parser<'_> {
    fn skip_blanks(&mut self) {
        loop {
            if self.text.eat("<#") {
                self.text.rest = self.text.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.text.at("#") {
                self.text.take_while(|c| c != '\n');
            } else if ![" ", "\t", ",", "`\n"].iter().any(|blank| self.text.eat(blank)) {
                return;
            }
        }
    }

    fn list(&mut self, end: Option<char>) -> Parsed<Script> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(TooDeep);
        }
        let mut script = Script::new();
        let mut joint = Joint::Always;
        loop {
            self.skip_blanks();
            match self.text.peek() {
                c if c == end => break,
                None => return Err(Missing("a closing bracket")),
                Some(c @ (')' | '}')) => return Err(Stray(c)),
                _ if self.text.eat("&&") => joint = Joint::And,
                _ if self.text.eat("||") => joint = Joint::Or,
                Some(';' | '\n') => drop(self.text.bump()),
                _ => script.push(Step {
                    joint: std::mem::replace(&mut joint, Joint::Always),
                    pipeline: self.statement()?,
                }),
            }
        }
        self.text.bump();
        self.depth -= 1;
        Ok(script)
    }

    fn statement(&mut self) -> Parsed<Vec<Command>> {
        let start = self.text.rest;
        if self.text.eat("$") {
            let name = self.variable_name();
            self.skip_blanks();
            if self.text.eat("=") {
                let script = vec![Step { joint: Joint::Always, pipeline: self.pipeline()? }];
                let value = vec![Part::Substitution { script, quoted: true }];
                let assignments = vec![Assignment { name, appends: false, value }];
                return Ok(vec![Kind::Simple { assignments, words: Vec::new() }.into()]);
            }
        }
        self.text.rest = start;
        self.pipeline()
    }

    fn pipeline(&mut self) -> Parsed<Vec<Command>> {
        let mut pipeline = vec![self.command()?];
        while !self.text.at("||") && self.text.eat("|") {
            self.text.take_while(|c| matches!(c, ' ' | '\t' | '\n'));
            pipeline.push(self.command()?);
        }
        Ok(pipeline)
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let is_call = !self.text.at("&&") && self.text.eat("&");
        let is_value = !is_call && self.text.peek().is_some_and(|c| "$'\"(@[".contains(c));
        let (mut words, mut redirects, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if let Some(operator) =
                [">>", ">", "1>", "2>>", "2>", "*>>", "*>"].into_iter().find(|op| self.text.eat(op))
            {
                if !self.text.eat("&1") && !self.text.eat("&2") {
                    self.skip_blanks();
                    let (appends, is_stdout) =
                        (operator.ends_with(">>"), !operator.starts_with('2'));
                    redirects.push(Redirect::Write { target: self.word()?, appends, is_stdout });
                }
            } else if self.text.eat("{") {
                blocks.push(self.list(Some('}'))?);
            } else if self.text.peek().is_none_or(|c| ";\n|&)}".contains(c)) {
                break;
            } else {
                words.push(self.word()?);
            }
        }
        let mut kind = if is_value {
            Kind::Value(words)
        } else {
            Kind::Simple { assignments: Vec::new(), words }
        };
        if !blocks.is_empty() {
            kind = Kind::Choice { head: script_of(kind), branches: blocks };
        }
        Ok(Command { kind, redirects })
    }

    fn word(&mut self) -> Parsed<Word> {
        let mut word = Word::new();
        while let Some(c) = self.text.peek() {
            if self.text.eat("@'\n") {
                word.push(Part::Quoted(
                    self.text.take_until("\n'@").ok_or(Missing("a closing `'@`"))?.into(),
                ));
            } else if self.text.eat("@\"\n") {
                self.quoted(&mut word, "\n\"@")?;
            } else if self.text.eat("@{") {
                let script = self.list(Some('}'))?;
                word.push(Part::Opaque(vec![Part::Substitution { script, quoted: true }]));
            } else if self.text.eat("@(") || self.text.eat("(") {
                word.push(Part::Substitution { script: self.list(Some(')'))?, quoted: false });
            } else if " \t\n,;|&){}>".contains(c) {
                break;
            } else {
                self.text.bump();
                match c {
                    '\'' => word.push(Part::Quoted(
                        self.text.take_until("'").ok_or(Missing("a closing `'`"))?.into(),
                    )),
                    '"' => self.quoted(&mut word, "\"")?,
                    '`' => push_char(&mut word, self.text.bump().unwrap_or('`'), true),
                    '$' => self.dollar(&mut word)?,
                    c => push_char(&mut word, c, false),
                }
            }
        }
        Ok(word)
    }

    fn quoted(&mut self, word: &mut Word, end: &str) -> Parsed<()> {
        word.push(Part::Quoted(String::new()));
        while !self.text.eat(end) {
            match self.text.bump().ok_or(Missing("a closing `\"`"))? {
                '`' if self.text.eat("n") => push_char(word, '\n', true),
                '`' => push_char(word, self.text.bump().unwrap_or('`'), true),
                '$' => self.dollar(word)?,
                c => push_char(word, c, true),
            }
        }
        Ok(())
    }

    fn dollar(&mut self, word: &mut Word) -> Parsed<()> {
        if self.text.eat("(") {
            word.push(Part::Substitution { script: self.list(Some(')'))?, quoted: true });
            return Ok(());
        }
        let braced = self.text.eat("{");
        let name = self.variable_name();
        if braced {
            self.text.take_until("}").ok_or(Missing("a closing `}`"))?;
        }
        match name.as_str() {
            "" => push_char(word, '$', true),
            "NULL" => word.push(Part::Quoted("$null".into())),
            "FALSE" => word.push(Part::Quoted("false".into())),
            _ => word.push(Part::Variable { name, modifier: Modifier::None, quoted: true }),
        }
        Ok(())
    }

    /// In upper case, since PowerShell ignores case, and without `env:`.
    fn variable_name(&mut self) -> String {
        let mut name = self.text.take_while(is_name_char);
        if name.eq_ignore_ascii_case("env") && self.text.eat(":") {
            name = self.text.take_while(is_name_char);
        }
        name.to_ascii_uppercase()
    }
}
