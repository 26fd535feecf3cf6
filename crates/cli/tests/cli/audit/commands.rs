//! Scripts, targets, recipes and package managers.

use super::{findings, judge};
use crate::project::Project;

fn workspace(lockfile: &str) -> Project {
    Project::with(&[
        (lockfile, ""),
        (
            "package.json",
            r#"{"scripts": {"lint": "eslint .", "test:unit": "vitest"}, "devDependencies": {"typescript": "5", "@playwright/test": "1", "lint-staged": "15"}}"#,
        ),
        ("apps/kiosk/package.json", r#"{"name": "@ferry/kiosk", "scripts": {"dev": "vite"}}"#),
        ("apps/office/package.json", r#"{"name": "office", "scripts": {"seed": "node seed.js"}}"#),
    ])
}

#[test]
fn npm() {
    let bad = [
        "`npm test`",
        "`npm run -s check`",
        "`CI=1 npm run check -- <file>`",
        "`npm run check 2>&1 | tail`",
        "`npm run dev`",
        "`npm run seed -w @ferry/kiosk`",
        "`npm --prefix apps/kiosk run seed`",
        "`npm run dev --workspace=@ferry/till`",
        "`cd apps/kiosk && npm run seed`",
        "`cd apps/till && npm run dev`",
        "Remove unused imports with `npm run tidy`.",
        "Start the container with `npm run up`.",
        "Run `npm run check`; it will be slow.",
        "Generate the client with `npm run codegen`.",
        "```console\n$ npm run lint\n$ npm run check # types\n```",
        "`yarn install`",
        "`pnpm lint`",
    ];
    let good = [
        "`npm ci`, `npm run lint -- --fix`, `npm run check --if-present`, `npx tsc`, `npm run`",
        "`npm run dev -w apps/kiosk`, `npm run seed --workspaces`, `npm run test:<kind>`, `npm run test:*`",
        "In `apps/kiosk`, run `npm run dev`.",
        "```sh\ncd apps/kiosk\nnpm run dev\n\nnpm run lint\n```",
        "```sh\ngit clone $URL && cd thing\nnpm run other\n```",
        "```js\nnpm run other\n```",
        "Use npm, not `yarn install`. Install it with `pnpm add -g thing`.",
        "Nunca rode `yarn add`; use o npm.",
        "There is no `npm run build`.",
    ];
    judge(&workspace("package-lock.json"), "dead-command", &bad, &good);
}

#[test]
fn pnpm_yarn_and_bun() {
    let bad = [
        "`pnpm test`",
        "`pnpm -F office dev`",
        "`pnpm -C apps/office dev`",
        "`pnpm -r e2e`",
        "`npm install`",
    ];
    let good = [
        "`pnpm tsc -b`, `pnpm playwright test`, `pnpm dlx thing`, `pnpm --filter './apps/*' dev`, `pnpm -F kiosk dev`",
    ];
    judge(&workspace("pnpm-lock.yaml"), "dead-command", &bad, &good);
    let good =
        ["`yarn`, `yarn workspace office seed`, `yarn workspaces foreach run x`, `yarn lint`"];
    judge(
        &workspace("yarn.lock"),
        "dead-command",
        &["`yarn workspace office dev`", "`yarn deploy`"],
        &good,
    );
    judge(
        &workspace("bun.lock"),
        "dead-command",
        &["`bun run build`"],
        &["`bun test`, `bun run lint`, `bun build a.ts`"],
    );
}

#[test]
fn make_and_just() {
    let project = Project::with(&[
        (
            "Makefile",
            "include mk/*.mk\n-include .env\nPORTS = calais dover\n.PHONY: ghost\n$(PORTS):\n\t:\nsail-%:\n\t:\nfuel \\\n  wash: ; :\n",
        ),
        ("mk/dock.mk", "ifdef CI\n  dock:\n\t:\nendif\n"),
        ("manual/Makefile", "%:\n\tsphinx-build -M $@\n"),
        (
            "justfile",
            "import 'ci.just'\nmod db\nalias t := test\nversion := '1'\n[group('a')]\ntest filter:\n    :\n",
        ),
        ("ci.just", "release:\n    :\n"),
    ]);
    let bad = [
        "`make ghost`",
        "`make fuel paint`",
        "`make -j 4 V=1 paint`",
        "`just version`",
        "```\njust paint\n```",
    ];
    let good = [
        "`make`, `make dock wash`, `make sail-north`, `make dover`, `make -C manual pdf`, `make -f other.mk x`, `make <target>`",
        "`just t slow`, `just release`, `just db::reset`, `just db reset`, `just --list`",
        "```\nmake sure that the tide is in\n```",
    ];
    judge(&project, "dead-command", &bad, &good);
    judge(&Project::with(&[]), "dead-command", &["`make test`", "`npm run lint`"], &[]);
    judge(&Project::with(&[("CMakeLists.txt", "")]), "dead-command", &[], &["`make install`"]);
}

#[test]
fn scripts_and_python_managers() {
    let project =
        Project::with(&[("scripts/check.sh", ""), ("web/manage.py", ""), ("uv.lock", "")]);
    let bad = [
        "`./scripts/verify.sh`",
        "`bash scripts/verify.sh`",
        "`uv run python scripts/load.py --all`",
        "`./gradlew test`",
        "`poetry run pytest`",
    ];
    let good = [
        "`./scripts/check.sh -v`, `python manage.py test`, `python -m pytest`, `python script.py`, `uv sync`",
        "`./target/debug/ferry --help`, `./ferry --help`, `source .venv/bin/activate`, `go test ./...`",
    ];
    judge(&project, "dead-command", &bad, &good);
}

#[test]
fn the_nearest_script_is_suggested() {
    let project = workspace("package-lock.json");
    project.write("AGENTS.md", "Run `npm run unit`, then `npm run seed`.");
    let found = findings(&project, &[]);
    assert!(found[0]["remediation"].as_str().unwrap().contains("`test:unit`"), "{found:?}");
    assert!(
        found[1]["remediation"].as_str().unwrap().contains("apps/office/package.json"),
        "{found:?}"
    );
}
