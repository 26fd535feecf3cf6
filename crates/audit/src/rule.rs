//! The audit's rules. This one list feeds `explain`, SARIF, suppression and the baseline.

use baba_gates::{Gate, Rule};
use baba_repo::Severity::{Error, Warning};

pub const RULES: [&Rule; 13] = [
    &TOKEN_BUDGET,
    &GREEDY_PRELOAD,
    &DEAD_SKILLS,
    &SKILL_FORMAT,
    &DEAD_PATH,
    &DEAD_COMMAND,
    &SHADOWED,
    &NEGATIVE_PHRASING,
    &PERMISSIVE_LEAK,
    &REPEATED_RULE,
    &LEAKED_SECRET,
    &INVISIBLE_TEXT,
    &CACHE_BUSTER,
];

const GUIDE: Rule = Rule {
    id: "",
    gate: Gate::Guide,
    severity: Error,
    cwe: None,
    summary: "",
    why: "",
    example_file: "AGENTS.md",
    bad: "",
    good: "",
};

pub static TOKEN_BUDGET: Rule = Rule {
    id: "token-budget",
    summary: "The always-loaded guide is over its token budget",
    why: "It is sent on every turn, whatever the task. Over 200 tokens, imports included, is a warning, and over \
          250 an error. Keep commands and hard rules there, and move the rest to skills. `max_tokens` under \
          [guides], or --max-tokens, sets another limit.",
    bad: "<300 words on the database>\n",
    good: "Run the tests before each commit.\n",
    ..GUIDE
};

pub static GREEDY_PRELOAD: Rule = Rule {
    id: "greedy-preload",
    summary: "An always-loaded file holds a long block or table",
    why: "A code block or table of more than 25 lines is reference that few tasks need, and every task pays for. \
          Move it to a skill, or name the file that it was copied from.",
    bad: "```sql\n<30 lines of schema>\n```\n",
    good: "Read the schema before writing a query.\n",
    ..GUIDE
};

pub static DEAD_SKILLS: Rule = Rule {
    id: "dead-skills",
    summary: "A guide points to a skill that is not there",
    why: "The agent looks for it, finds nothing, and goes on without the rules that it held.",
    bad: "Read `.agents/skills/billing/SKILL.md` before changing prices.\n",
    good: "Ask before changing prices.\n",
    ..GUIDE
};

pub static SKILL_FORMAT: Rule = Rule {
    id: "skill-format",
    summary: "A skill breaks the Agent Skills format",
    why: "Clients pass over such a skill without a word. A skill is a folder with a SKILL.md, whose YAML front \
          matter has a `name` equal to the folder's, in lower-case letters, digits and hyphens, and a \
          `description` of at most 1,024 characters.",
    example_file: ".claude/skills/billing/SKILL.md",
    bad: "# Billing\n\nRound once, at the total.\n",
    good: "---\nname: billing\ndescription: Rules for invoices. Read before changing prices.\n---\n\n\
           Round once, at the total.\n",
    ..GUIDE
};

pub static DEAD_PATH: Rule = Rule {
    id: "dead-path",
    summary: "A guide names a file or folder that is not there",
    why: "The agent searches for it, or makes it anew. Links, imports, quoted paths, the patterns of rules and the \
          scripts of hooks are checked. Placeholders, examples, ignored outputs and files that the text says to \
          create are left alone.",
    bad: "Follow [the release steps](docs/release.md).\n",
    good: "Follow [the release steps](https://wiki.example/release).\n",
    ..GUIDE
};

pub static DEAD_COMMAND: Rule = Rule {
    id: "dead-command",
    summary: "A guide gives a command that the repository lacks",
    why: "The agent runs it, fails, and guesses another or skips the check. Package scripts, make targets, just \
          recipes and the repository's own scripts are checked. A package manager other than the repository's is \
          a warning: it writes a second lockfile.",
    bad: "Run `./scripts/check.sh --all` before each commit.\n",
    good: "Run `git diff --check` before each commit.\n",
    ..GUIDE
};

pub static SHADOWED: Rule = Rule {
    id: crate::context::SHADOWED,
    severity: Warning,
    summary: "A client never reads a file, or not to its end",
    why: "Another file hides it, it is where the client does not look, or it falls past the client's size limit. \
          A CLAUDE.md hides AGENTS.md from Claude Code unless it imports it, and Zed reads only the first \
          instruction file that it finds. `baba agents context` shows what each client loads.",
    example_file: "CLAUDE.md",
    bad: "Keep each commit small.\n",
    good: "@AGENTS.md\n\nKeep each commit small.\n",
    ..GUIDE
};

pub static NEGATIVE_PHRASING: Rule = Rule {
    id: "negative-phrasing-trap",
    severity: Warning,
    summary: "Three or more prohibitions offer no alternative",
    why: "A bare prohibition names the wrong way and leaves the right one to a guess. Say what to do in the same \
          sentence or the next. English and Portuguese are read; code and quotations are exempt.",
    bad: "- Never use floats for money.\n- Do not edit old migrations.\n- Don't print.\n",
    good: "- Keep money in cents.\n- Do not edit old migrations; add a new one.\n- Write to the logger.\n",
    ..GUIDE
};

pub static PERMISSIVE_LEAK: Rule = Rule {
    id: "permissive-leak",
    severity: Warning,
    summary: "A rule is hedged",
    why: "\"Try to\", \"if possible\" and \"consider\" let the agent skip the rule whenever it is in the way. State \
          the rule, and name its exceptions. English and Portuguese are read; code and quotations are exempt.",
    bad: "Try to add a test for each fix.\n",
    good: "Add a test for each fix.\n",
    ..GUIDE
};

pub static REPEATED_RULE: Rule = Rule {
    id: "repeated-rule",
    severity: Warning,
    summary: "A file repeats a rule that is always loaded",
    why: "It is paid for twice, and the next edit reaches only one copy. Keep it in one file. A link, or an exact \
          copy of a whole file, is not a repetition.",
    example_file: "api/AGENTS.md",
    bad: "Run the whole test suite before each commit.\n",
    good: "Version every route.\n",
    ..GUIDE
};

pub static LEAKED_SECRET: Rule = Rule {
    id: "leaked-secret",
    gate: Gate::Credential,
    cwe: Some(798),
    summary: "A secret is written in a guide",
    why: "It goes to the model's provider with every request, and to everyone who can read the repository. Revoke \
          it, and name the variable that holds the new one.",
    bad: "Call the API with `API_KEY=<32 random letters and digits>`.\n",
    good: "Call the API with `$API_KEY`.\n",
    ..GUIDE
};

pub static INVISIBLE_TEXT: Rule = Rule {
    id: "invisible-unicode",
    summary: "A guide holds characters that a reviewer cannot see",
    why: "A model reads them, so they can carry instructions past review. Tag characters and direction overrides \
          are errors; a stray zero-width character is a warning. Emoji, and scripts that need joiners, are fine.",
    bad: "Keep each commit small.<U+202E>\n",
    good: "Keep each commit small.\n",
    ..GUIDE
};

pub static CACHE_BUSTER: Rule = Rule {
    id: "cache-buster",
    severity: Warning,
    summary: "An always-loaded file holds a date or counter",
    why: "Providers cache a prompt up to its first changed byte, so each new stamp makes everything after it cost \
          full price again. Git already knows when the file changed.",
    bad: "Last updated: 2026-03-14\n",
    good: "Support the 2026-03-14 version of the API.\n",
    ..GUIDE
};
