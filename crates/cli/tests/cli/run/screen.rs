//! The full screen, on a pseudo-terminal.

use super::model::{Model, Step, plan, shell};
use super::{CHECK, TASK, baba, calculator, has, mend, worktrees};
use crate::project::{Project, wait_until};
use crate::terminal::Terminal;

const WAIT: &str = "until test -e go; do sleep 0.05; done; rm go";

fn open(project: &Project, model: &Model, flags: &[&str]) -> Terminal {
    let mut command =
        baba(project, model, &[&["run", ".", TASK, "--price", "1,2"], flags].concat());
    command.env("TERM", "xterm-256color");
    Terminal::open(command, 24, 80)
}

#[test]
fn it_shows_scrolls_resizes_and_steers() {
    let project = calculator(&[]);
    let filler = (0..6).map(|turn| shell(&format!("seq {turn}1 {turn}5")));
    let steps = filler.chain([plan(&[("Mend it", "in_progress")]), mend(), shell(WAIT)]);
    let model = Model::start(steps.collect());
    let mut terminal = open(&project, &model, &["--check", CHECK]);

    terminal.shows("until test");
    let text = terminal.shows("turn 9/50");
    let row = |part| text.lines().position(|line| line.contains(part)).unwrap();
    assert_eq!([TASK, "Mend it", "turn 9/50"].map(row), [0, 1, 23]);
    has(text.lines().last().unwrap(), "of $5");
    let colour = |part| terminal.screen().cell(row(part) as u16, 2).unwrap().fgcolor();
    assert_eq!(["-    return", "+    return"].map(colour), [1, 2].map(vt100::Color::Idx));

    terminal.press("\x1b[H");
    terminal.shows("Base ");
    terminal.press("\x1b[F");
    terminal.shows("until test");
    for (rows, columns) in [(2, 3), (10, 30)] {
        terminal.resize(rows, columns);
    }
    terminal.press("Keep it shorx\x7ft\r");
    // Crossterm holds back keys that arrive together with a resize, until the next key.
    assert!(wait_until(|| {
        terminal.press("\x1b[F");
        terminal.screen().contents().contains("you, at the next turn")
    }));
    terminal.resize(24, 80);
    std::fs::write(worktrees(&project)[0].join("go"), "").unwrap();

    let (code, text) = terminal.finish();
    assert_eq!((code, &*model.heard("user")[1]), (0, "Keep it short"));
    has(text, "done: 10 turns");
}

#[test]
fn a_question_is_answered_no_once_and_always() {
    let project = calculator(&[]);
    let ask = |word: &str| shell(&format!("rm -rf \"$UNKNOWN\"; echo {word}"));
    let words = ["first", "second", "third", "fourth"];
    let model = Model::start([&words.map(ask)[..], &[Step::Say("Done.")]].concat());
    let mut terminal = open(&project, &model, &["--check", ""]);
    for (word, key) in words.into_iter().zip(["stay away\rn\r", "y\r", "a\r"]) {
        terminal.shows(&format!("? rm -rf \"$UNKNOWN\"; echo {word}"));
        terminal.shows("[a] always");
        terminal.press(key);
    }
    assert_eq!(terminal.finish().0, 0);
    let results = model.heard("tool");
    has(&results[0], "Refused (delete-unknown)");
    assert_eq!(model.heard("user")[1], "stay away");
    results[1..].iter().for_each(|result| has(result, "[exit 0]"));
}

#[test]
fn ctrl_c_gives_the_terminal_back() {
    let project = calculator(&[]);
    let mut terminal = open(&project, &Model::start(vec![mend(), shell(WAIT)]), &[]);
    terminal.shows("until test");
    terminal.press("\x03");
    let (code, text) = terminal.finish();
    assert!(code == 1 && worktrees(&project).is_empty());
    ["--resume", "cancelled: 2 turns"].iter().for_each(|part| has(&text, part));
}

#[test]
fn a_message_typed_during_the_last_check_is_heard() {
    let (project, model) = (calculator(&[]), Model::start(Vec::new()));
    let mut terminal = open(&project, &model, &["--check", WAIT]);
    terminal.shows("Checking: ");
    terminal.press("One more\r");
    terminal.shows("at the next turn");
    std::fs::write(worktrees(&project)[0].join("go"), "").unwrap();
    assert_eq!((terminal.finish().0, &*model.heard("user")[1]), (0, "One more"));
}
