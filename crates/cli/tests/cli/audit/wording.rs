//! Prohibitions, hedges, stamps and hidden characters.

use super::{audit, judge, skill};
use crate::project::Project;

#[test]
fn prohibitions() {
    let bad = [
        "Never log tokens\nNever skip hooks\nDON’T force-push\n",
        "Keep it small.\nNever log tokens.\nNever skip hooks.\nDo not force-push.\nRun the tests.\n",
        "Never log tokens. Never skip hooks. Never force-push.",
        "# A\n\n1. ❌ **Never** log tokens; they leak.\n\n# B\n\n- IMPORTANT: do not skip hooks.\n- Handlers must not block.",
        "Never:\n\n- log tokens\n- skip hooks\n- force-push",
        "- Nao registre senhas.\n- É proibido pular testes.\n- Você não deve forçar o push.",
    ];
    let good = [
        "- Never log tokens.\n- Never skip hooks.",
        "- Log ids. Never log tokens.\n- Mend the hook; never skip it.\n- Use `git revert`, never a reset.\n- Never guess.\n  - Ask.\n- Never nap.",
        "- Never returns null.\n- Never cached.\n- Don't forget the tests.\n- Jobs retry and do not block.",
        "- Não há cache.\n- Não usamos filas.\n- Os pedidos não expiram.\n- Não é preciso compilar.",
        "> Never a.\n> Never b.\n> Never c.\n\nIt prints \"Do not unplug. Do not move. Do not shake.\"",
    ];
    judge(&Project::with(&[]), "negative-phrasing-trap", &bad, &good);
}

#[test]
fn hedges() {
    let bad = [
        "TRY TO keep it short.",
        "You should try not to block.",
        "Keep it short where\npossible.",
        "**Consider** adding a test.",
        "Add a test if you can.",
        "Ideally, add a test.",
        "Tente manter as funções curtas.",
        "Considere usar uma transação.",
        "Valide a entrada, se possivel.",
    ];
    let good = [
        "Clients try to reconnect twice. Never try to parse HTML; call the parser.",
        "Consider a warning a failure. We consider tests part of the change.",
        "Consider user input hostile.",
        "Warn when possible duplicates appear. If you can reproduce it, file a bug.",
        "Se falhar, tente novamente. Considere o pedido pago após o webhook.",
        "Avoid 'try to' and “if possible” in rules, and `Maybe` in types.",
        "## Things to consider\n\nKeep it short.",
    ];
    judge(&Project::with(&[]), "permissive-leak", &bad, &good);
}

#[test]
fn stamps() {
    let bad = [
        "_Last updated: March 3, 2026_",
        "<!-- Generated on 2026-03-03 -->",
        "Última atualização: 03/03/2026",
        "Session: 41",
    ];
    let good = [
        "We moved to v2 on 2026-03-03.",
        "Sort by last updated.",
        "Build: `cargo build`",
        "Sessions: 30 minutes long",
    ];
    judge(&Project::with(&[]), "cache-buster", &bad, &good);
}

#[test]
fn invisible_characters() {
    let bad = ["Be kind.\u{e0069}\u{e0067}\u{e006e}", "Be \u{202e}kind.", "Be\u{200b} kind."];
    let good = [
        "\u{feff}Be kind 👩\u{200d}💻.",
        "می\u{200c}خواهم",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    ];
    judge(&Project::with(&[]), "invisible-unicode", &bad, &good);
}

#[test]
fn a_rule_is_repeated_only_beside_an_always_loaded_one() {
    let (root, other) = (
        "Run `just check` before you open a pull request.\n",
        "Keep each fare in whole cents at all times.\n",
    );
    let project = Project::with(&[
        ("justfile", "check:\n    :\n"),
        ("AGENTS.md", root),
        ("GEMINI.md", root),
        ("api/AGENTS.md", "- **Run** `just check` before you open a pull request\n"),
        ("web/AGENTS.md", "Run `cargo test` before you open a pull request.\n"),
        (".claude/skills/a/SKILL.md", &skill("a", other)),
        (".claude/skills/b/SKILL.md", &skill("b", other)),
    ]);
    assert_eq!(audit(&project, &[]), ["api/AGENTS.md:1 repeated-rule"]);
}
