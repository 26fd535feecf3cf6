//! Paths, links, imports and pointers to skills.

use super::{audit, findings, judge, skill};
use crate::project::Project;

fn ferry() -> Project {
    Project::with(&[
        (".gitignore", "/reports/\n*.secret\n"),
        (".gitmodules", "[submodule \"charts\"]\n\tpath = libs/charts\n"),
        ("src/tides/table.py", ""),
        ("src/pages/[id]/view.tsx", ""),
        ("docs/crew list.md", ""),
        ("docs/mooring.md", ""),
        ("config/port.yml.example", ""),
        ("services/gate/handlers/ticket.go", ""),
        (".agents/skills/boarding/SKILL.md", &skill("boarding", "Count heads.\n")),
    ])
}

#[test]
fn a_path_is_dead_only_where_the_text_claims_it() {
    let bad = [
        "Tides are in `src/tides/chart.py`.",
        "Tides are in `src/tides/chart.py:12`.",
        "Fares are in `src/fares/`.",
        "Fares are in `src/fares`.",
        "Migrations live in `migrations/`.",
        "Start from `lib/engine.rb`.",
        "Start from `src\\tides\\chart.py`.",
        "Add new routes to `src/routes.py`.",
        "Never edit `src/tides/raw.py` by hand; run the importer.",
        "Before you write code, read `docs/rules.md`.",
        "When you create a route, register it in `src/routes.py`.",
        "Write queries with the helpers in `src/query.py`.",
        "The old client is gone, so use `src/client.py`.",
        "The store is defined in `src/log/store.py`.",
        "Copy `docs/adr.md` for each decision.",
        "Tests match `src/fares/**/*.py`.",
        "Read `SAFETY.md` first.",
        "Read docs/safety.md first.",
        "As tarifas estão no `src/tarifas/tabela.py`.",
        "| Area | File |\n|---|---|\n| Fares | `src/fares.py` |",
        "See [mooring](docs/Mooring.md).",
        "See [the rota][r].\n\n[r]: ./docs/rota.md",
        "![deck](docs/deck.png)",
        "See [`docs/rota.md`](docs/rota.md).",
        "Follow @docs/rota.md for shifts.",
        "<rules>\n- Use `src/clock.py`.\n</rules>",
    ];
    let good = [
        "Tickets are in `handlers/ticket.go`, and tides in `src/tides/table`.",
        "Pages are in `src/pages/[id]/view.tsx`.",
        "Create `docs/adr/0004-fares.md` first. Then link `docs/adr/0004-fares.md` from the index.",
        "Crie o arquivo `src/tarifas/nova.py`.",
        "Create these files:\n\n- `src/fares/model.py`\n- `src/fares/view.py`",
        "Write your plan to `docs/plan.md`.",
        "Name tests after the module, e.g. `src/tides/test_chart.py`.",
        "There is no `src/utils/`; keep helpers beside their callers.",
        "The old `src/legacy/api.py` is gone. `src/v1/` was removed.",
        "If `docs/local-notes.md` exists, read it.",
        "Results go to `reports/today.html`, and keys to `config/port.secret`.",
        "Settings are in `config/port.yml`, and charts in `libs/charts/src/bar.ts`.",
        "It can serve a `packages/` folder.",
        "It reads a file `data/symbols/*.json` of yours.",
        "Each feature has `views/` and `hooks/`. Tests sit in `checks/` beside the code.",
        "Call `crews/:id/`.",
        "Generate the client with `openapi` into `src/client/`.",
        "The bundle is `dist/main.js`.",
        "Use `path/to/file.py`, `src/foo/bar.py` or `src/MyWidget.tsx`.",
        "Name branches `docs/short-title` or `fix/`.",
        "Import `net/http`, `github.com/acme/x/y.go`, `react-dom/client.js` and `sys/types.h`.",
        "Use `Node.js`, `res.json`, `index.ts` and `and/or`.",
        "Your settings are in `~/.config/ferry/a.toml` and `/etc/ferry/a.toml`.",
        "See `../other-service/src/api.py` and [issues](../../issues).",
        "See [crew](<docs/crew list.md>), [m](/docs/mooring.md), [mail](mailto:a@b.example) and [site](/pricing).",
        "Ask @harbour/pilots, and use @scope/kit/index.js or @/lib/a.ts.",
        "```\nsrc/gone.py\n[a](docs/gone.md)\n```\n\n<!-- `src/gone.py` -->\n\n~~`src/gone.py`~~",
    ];
    judge(&ferry(), "dead-path", &bad, &good);
}

#[test]
fn pointers_to_skills() {
    let bad = [
        "Read `.agents/skills/docking/SKILL.md`.",
        "Read .agents/skills/docking/SKILL.md before docking.",
        "Before you write a migration, use `.agents/skills/docking/SKILL.md`.",
        "Read `.claude/skills/boarding/SKILL.md`.",
        "Read `skills/docking.md`.",
        "@.agents/skills/docking/SKILL.md",
        "To write tests: `.agents/skills/testing/SKILL.md`",
        "Use the `board` skill.",
    ];
    let good = [
        "Read `.agents/skills/boarding/`, or use the `boarding` skill.",
        "Create `.agents/skills/docking/SKILL.md` once the rules are agreed.",
        "Use the built-in `spreadsheet` skill.",
        "Read `.agents/skills/deck-1..4/SKILL.md` in turn.",
        "Skills are at .agents/skills/<name>/SKILL.md and `~/.claude/skills/mine/SKILL.md`.",
    ];
    judge(&ferry(), "dead-skills", &bad, &good);
}

#[test]
fn the_nearest_living_name_is_suggested() {
    let project = ferry();
    project.write(
        "AGENTS.md",
        "See `src/table.py`, [it](docs/moorings.md) and `.agents/skills/bording/`.",
    );
    let remedies: Vec<_> =
        findings(&project, &["AGENTS.md"]).iter().map(|it| it["remediation"].to_string()).collect();
    for living in
        ["`src/tides/table.py`", "`docs/mooring.md`", "`.agents/skills/boarding/SKILL.md`"]
    {
        assert!(remedies.iter().any(|remedy| remedy.contains(living)), "{remedies:?}");
    }
}

#[test]
fn an_odd_path_is_not_taken_for_a_secret() {
    let project = ferry();
    project.write("AGENTS.md", "See `docs/k8s/Vx7Qz-deploymentzq.md`.");
    assert!(
        project.baba(&["agents", "audit"]).stdout.contains("`docs/k8s/Vx7Qz-deploymentzq.md` does")
    );
}

#[test]
fn a_rules_patterns_must_match_something() {
    let project = ferry();
    for (file, header) in [
        (".claude/rules/a.md", "paths:\n  - \"src/**/*.{py,pyi}\"\n  - 'src/fares/**'"),
        (".cursor/rules/b.mdc", "globs: *.py,*.pyi, src/pages/[id]/*"),
        (".cursor/rules/c.mdc", "globs:\nalwaysApply: false"),
        (".github/instructions/d.instructions.md", "applyTo: \"**/*.kt\""),
        (".windsurf/rules/e.md", "globs: [\"services\", \"reports/**\"]"),
    ] {
        project.write(file, format!("---\n{header}\n---\nBe brief.\n"));
    }
    assert_eq!(
        audit(&project, &[]),
        [".claude/rules/a.md:4 dead-path", ".github/instructions/d.instructions.md:2 dead-path"]
    );
}

#[test]
fn a_plugins_skill_speaks_of_other_repositories() {
    let body = "Edit `src/app.ts`, run `npm run e2e`, and read `references/gone.md`.\n";
    let project = Project::with(&[
        ("skills/review/SKILL.md", &skill("review", body)),
        ("skills/review/references/list.md", ""),
        ("package.json", "{}"),
        ("src/index.ts", ""),
    ]);
    assert_eq!(audit(&project, &[]), ["skills/review/SKILL.md:6 dead-path"]);
}

#[test]
fn what_is_elsewhere_planned_or_marked_wrong_is_not_claimed() {
    let good = [
        "The schema is in the harbour repository, at `src/tides/chart.py`.",
        "See `src/tides/chart.py` in the harbour repo.",
        "O contrato fica no repositório porto/api, em `docs/marés.md`.",
        "Planned: `src/tides/chart.py`.",
        "Proibido: `src/tides/chart.py`.",
        "- ❌ `src/tides/chart.py`\n- ✅ `src/tides/table.py`",
    ];
    let bad = [
        "In this repository, tides are in `src/tides/chart.py`.",
        "- ❌ a guess ✅ `src/tides/chart.py`",
    ];
    judge(&ferry(), "dead-path", &bad, &good);
}

#[test]
fn a_skill_that_is_only_named_must_be_here_unless_it_is_installed() {
    let bad = [
        "Use the `docking` skill.",
        "Para atracar, use a skill `atracar`.",
        "Run `$check-ropes` first.",
    ];
    let good = [
        "Use the `boarding` skill.",
        "Use the `docking` skill from the harbour plugin.",
        "Set `$port`.",
    ];
    judge(&ferry(), "dead-skills", &bad, &good);
}
