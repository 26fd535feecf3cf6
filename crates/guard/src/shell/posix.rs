//! The grammar of bash: lists, pipelines, compound commands and redirections.

use std::cell::OnceCell;
use std::rc::Rc;

use super::SyntaxError::{Missing, Stray, TooDeep};
use super::{
    Assignment, Command, Cursor, Joint, Kind, MAX_DEPTH, Modifier, Parsed, Part, Redirect, Script,
    Step, Word, is_name_char, script_of,
};

const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub(super) struct Parser<'t> {
    pub text: Cursor<'t>,
    pub depth: usize,
    heredocs: Vec<Heredoc>,
}

struct Heredoc {
    delimiter: String,
    strips_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<Word>>,
}

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, depth: usize) -> Self {
        Self { text: Cursor { rest: text }, depth, heredocs: Vec::new() }
    }

    pub fn whole(mut self) -> Parsed<Script> {
        let script = self.list()?;
        self.text.peek().map_or(Ok(script), |c| Err(Stray(c)))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn skip_blanks(&mut self) {
        while self.text.eat(" ") || self.text.eat("\t") || self.text.eat("\\\n") {}
        if self.text.at("#") {
            self.text.take_while(|c| c != '\n');
        }
    }

    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.text.eat("\n") {
            for heredoc in std::mem::take(&mut self.heredocs) {
                let body = self.heredoc_body(&heredoc)?;
                heredoc.body.get_or_init(|| body);
            }
            self.skip_blanks();
        }
        Ok(())
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> Parsed<Word> {
        let mut body = String::new();
        while !self.text.rest.is_empty() {
            if heredoc.strips_tabs {
                self.text.take_while(|c| c == '\t');
            }
            // Bash also takes `EOF)` as the end of a heredoc in a substitution.
            if let Some(after) = self.text.rest.strip_prefix(&heredoc.delimiter)
                && after.chars().next().is_none_or(|c| c == '\n' || c == ')' && self.depth > 0)
            {
                self.text.rest = after.strip_prefix('\n').unwrap_or(after);
                break;
            }
            body.push_str(self.text.take_while(|c| c != '\n'));
            body.extend(self.text.bump());
        }
        if !heredoc.expands {
            return Ok(vec![Part::Quoted(body)]);
        }
        let mut word = Word::new();
        Parser::new(&body, self.depth).nested(|parser| parser.quoted(&mut word, None))?;
        Ok(word)
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.text
            .rest
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.text.eat(keyword)
    }

    fn list_before(&mut self, keyword: &str, what: &'static str) -> Parsed<Script> {
        let script = self.list()?;
        if self.keyword(keyword) { Ok(script) } else { Err(Missing(what)) }
    }

    pub fn list(&mut self) -> Parsed<Script> {
        let mut script = Script::new();
        let mut joint = Joint::Always;
        loop {
            self.skip_lines()?;
            if self.text.rest.is_empty()
                || [")", ";;", ";&"].iter().any(|end| self.text.at(end))
                || CLOSERS.iter().any(|closer| self.at_keyword(closer))
            {
                return if joint == Joint::Always { Ok(script) } else { Err(Missing("a command")) };
            }
            script.push(Step { joint, pipeline: self.pipeline()? });
            joint = Joint::Always;
            if self.text.eat("&&") {
                joint = Joint::And;
            } else if self.text.eat("||") {
                joint = Joint::Or;
            } else if !self.text.at(";;") && !self.text.at(";&") && !self.text.eat(";") {
                self.text.eat("&");
            }
        }
    }

    fn pipeline(&mut self) -> Parsed<Vec<Command>> {
        let mut pipeline = Vec::new();
        loop {
            while self.keyword("!") || self.keyword("coproc") {}
            let before = self.text.rest;
            // With options it is the program of that name, which the wrappers know.
            if self.keyword("time") && {
                self.skip_blanks();
                self.text.at("-")
            } {
                self.text.rest = before;
            }
            pipeline.push(self.command()?);
            if self.text.at("||") || !(self.text.eat("|&") || self.text.eat("|")) {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let Some(kind) = self.nested(Self::compound)? else { return self.simple() };
        let mut redirects = Vec::new();
        while self.redirect(&mut redirects)? {}
        Ok(Command { kind, redirects })
    }

    fn compound(&mut self) -> Parsed<Option<Kind>> {
        Ok(Some(if let Some(arithmetic) = self.arithmetic()? {
            Kind::Test(vec![arithmetic])
        } else if self.text.eat("(") {
            Kind::Subshell(self.parenthesized()?)
        } else if self.keyword("{") {
            Kind::Group(self.list_before("}", "a closing `}`")?)
        } else if self.keyword("if") {
            self.conditional()?
        } else if self.keyword("while") || self.keyword("until") {
            let head = self.list_before("do", "`do`")?;
            Kind::Choice { head, branches: vec![self.list_before("done", "`done`")?] }
        } else if self.keyword("for") || self.keyword("select") {
            self.for_loop()?
        } else if self.keyword("case") {
            self.case()?
        } else if self.keyword("[[") {
            self.test()?
        } else {
            return self.function();
        }))
    }

    pub fn parenthesized(&mut self) -> Parsed<Script> {
        // Heredocs that began outside the parentheses start after the outer line.
        let outer = std::mem::take(&mut self.heredocs);
        let script = self.list()?;
        let inner = std::mem::replace(&mut self.heredocs, outer);
        self.heredocs.extend(inner);
        self.text.expect(")", "a closing `)`")?;
        Ok(script)
    }

    fn function(&mut self) -> Parsed<Option<Kind>> {
        let start = self.text.rest;
        let declared = self.keyword("function");
        self.skip_blanks();
        let name = self.text.take_while(|c| is_name_char(c) || "-:.+/@".contains(c)).to_owned();
        self.skip_blanks();
        let parentheses = self.text.eat("(") && {
            self.skip_blanks();
            self.text.eat(")")
        };
        if name.is_empty() || !(declared || parentheses) {
            self.text.rest = start;
            return Ok(None);
        }
        self.skip_lines()?;
        Ok(Some(Kind::Function { name, body: Rc::new(self.command()?) }))
    }

    fn conditional(&mut self) -> Parsed<Kind> {
        let head = self.list_before("then", "`then`")?;
        let mut branches = vec![self.list()?];
        while self.keyword("elif") {
            let mut branch = self.list_before("then", "`then`")?;
            branch.extend(self.list()?);
            branches.push(branch);
        }
        if self.keyword("else") {
            branches.push(self.list()?);
        }
        if self.keyword("fi") { Ok(Kind::Choice { head, branches }) } else { Err(Missing("`fi`")) }
    }

    fn for_loop(&mut self) -> Parsed<Kind> {
        self.skip_blanks();
        let arithmetic = self.arithmetic()?;
        let name = self.text.take_while(is_name_char).to_owned();
        self.skip_lines()?;
        let mut values = Vec::from_iter(arithmetic);
        if self.keyword("in") {
            while let Some(word) = {
                self.skip_blanks();
                self.word()?
            } {
                values.push(word);
            }
        } else if values.is_empty() {
            values.push(vec![Part::Variable {
                name: "@".into(),
                modifier: Modifier::None,
                quoted: true,
            }]);
        }
        self.text.eat(";");
        self.skip_lines()?;
        let body = if self.keyword("do") {
            self.list_before("done", "`done`")?
        } else if self.keyword("{") {
            self.list_before("}", "a closing `}`")?
        } else {
            return Err(Missing("`do`"));
        };
        Ok(Kind::For { name, values, body })
    }

    fn case(&mut self) -> Parsed<Kind> {
        self.skip_blanks();
        let mut words = Vec::from_iter(self.word()?);
        self.skip_lines()?;
        if !self.keyword("in") {
            return Err(Missing("`in`"));
        }
        let mut branches = Vec::new();
        while {
            self.skip_lines()?;
            !self.keyword("esac")
        } {
            self.text.eat("(");
            loop {
                self.skip_blanks();
                words.push(self.word()?.ok_or(Missing("`esac`"))?);
                self.skip_blanks();
                if !self.text.eat("|") {
                    break;
                }
            }
            self.text.expect(")", "a `)` after a pattern")?;
            branches.push(self.list()?);
            [";;&", ";;", ";&"].iter().any(|end| self.text.eat(end));
        }
        Ok(Kind::Choice { head: script_of(Kind::Test(words)), branches })
    }

    fn test(&mut self) -> Parsed<Kind> {
        let mut words = Vec::new();
        while !self.keyword("]]") {
            match self.word()? {
                Some(word) => words.push(word),
                None => drop(self.text.bump().ok_or(Missing("a closing `]]`"))?),
            }
        }
        Ok(Kind::Test(words))
    }

    fn simple(&mut self) -> Parsed<Command> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            if self.redirect(&mut redirects)? {
                continue;
            }
            if words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
                continue;
            }
            let Some(word) = self.word()? else { break };
            words.push(word);
        }
        let is_empty = assignments.is_empty() && words.is_empty() && redirects.is_empty();
        match self.text.peek() {
            Some(c) if is_empty || c == '(' => Err(Stray(c)),
            None if is_empty => Err(Missing("a command")),
            _ => Ok(Command { kind: Kind::Simple { assignments, words }, redirects }),
        }
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let start = self.text.rest;
        let name = self.text.take_while(is_name_char).to_owned();
        let indexed = self.text.eat("[") && {
            self.text.take_while(|c| c != ']' && !ends_word(c));
            self.text.eat("]")
        };
        let appends = self.text.eat("+") || indexed;
        if name.is_empty() || !self.text.eat("=") {
            self.text.rest = start;
            return Ok(None);
        }
        let value =
            if self.text.at("(") { vec![self.array()?] } else { self.word()?.unwrap_or_default() };
        Ok(Some(Assignment { name, appends, value }))
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.skip_blanks();
        let start = self.text.rest;
        let descriptor = self.text.take_while(|c| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        let is_process = self.text.at("<(") || self.text.at(">(");
        let Some(operator) = operators.into_iter().find(|op| !is_process && self.text.eat(op))
        else {
            self.text.rest = start;
            return Ok(false);
        };
        self.skip_blanks();
        let before = self.text.rest;
        let target = self.word()?.ok_or(Missing("a file after a redirection"))?;
        let written = &before[..before.len() - self.text.rest.len()];
        let duplicates = written.chars().all(|c| c.is_ascii_digit() || c == '-');
        redirects.push(match operator {
            "<<<" => Redirect::HereString(target),
            "<<" | "<<-" => {
                let delimiter = written.replace(['\'', '"', '\\'], "");
                let (body, expands) = (Rc::new(OnceCell::new()), delimiter == written);
                self.heredocs.push(Heredoc {
                    delimiter,
                    strips_tabs: operator == "<<-",
                    expands,
                    body: body.clone(),
                });
                Redirect::Heredoc(body)
            }
            "<&" | ">&" if duplicates => return Ok(true),
            "<" | "<&" | "<>" => Redirect::Read(target),
            _ => Redirect::Write {
                target,
                appends: operator.ends_with(">>"),
                is_stdout: matches!(descriptor, "" | "1"),
            },
        });
        Ok(true)
    }
}
