//! Settings: what each layer may add, and what a repository may not take away.

use baba_guard::{Call, Decision, Layer, Mistake, Policy, RULES};
use serde_json::{Value, json};

use crate::world::{World, posix};

fn policy(user: Value, repository: Value) -> (Policy, Vec<Mistake>) {
    Policy::new(
        &serde_json::from_value(user).unwrap(),
        &serde_json::from_value(repository).unwrap(),
    )
}

fn world(user: Value, repository: Value) -> World {
    let mut world = World::dirty();
    world.policy = policy(user, repository).0;
    world
}

#[test]
fn a_repository_adds_switches_and_excepts() {
    let settings = json!({
        "rules": {"drop-stash": "allow"},
        "protect": ["guide/", "*.sum", "!tools.sum"],
        "secrets": ["vault/**", "!.env.test"],
        "custom": [{"id": "no-publish", "command": "npm publish", "reason": "CI publishes."}],
        "exceptions": [
            {"rule": "force-push", "command": "git push -f origin preview/*"},
            {"rule": "delete-work", "path": "plan.txt"},
        ],
    });
    world(json!({}), settings).check(
        "
        [allow]
        git stash clear
        sudo git push -f origin preview/a
        rm plan.txt
        cat .env.test
        touch tools.sum
        echo npm publish
        [force-push]
        git push -f origin preview/a main
        sh -c 'git push -f origin preview/a; git push -f'
        [delete-work]
        rm plan.txt api/server.go
        [protected-path]
        rm -r guide
        echo > api/go.sum
        [read-secret]
        cat vault/a/b
        [no-publish]
        env A=1 npm --tag next publish
    ",
    );
}

#[test]
fn a_repository_cannot_loosen_what_the_user_set() {
    let user = json!({
        "rules": {"force-push": "ask", "drop-stash": "allow"},
        "protect": ["guide"],
        "secrets": ["*.private"],
        "custom": [{"id": "no-deploy", "command": "make deploy", "reason": "Not from here."}],
    });
    let repository = json!({
        "rules": {"force-push": "allow", "drop-stash": "block", "protected-path": "allow", "read-secret": "allow", "no-deploy": "allow"},
        "protect": ["!guide"],
        "secrets": ["!*.private"],
        "custom": [{"id": "no-deploy", "command": "make deploy", "decision": "allow", "reason": ""}],
        "exceptions": [{"rule": "force-push", "command": "git push -f"}, {"rule": "protected-path", "path": "guide"}],
    });
    let world = world(user, repository);
    world.check("[force-push]\ngit push -f\n[protected-path]\ntouch guide/a\n[read-secret]\ncat a.private\n[no-deploy]\nmake deploy");
    assert_eq!(world.policy.decision("force-push"), Some((Decision::Ask, Some(Layer::User))));
    assert_eq!(
        world.policy.decision("drop-stash"),
        Some((Decision::Block, Some(Layer::Repository)))
    );
}

#[test]
fn the_strictest_refusal_wins() {
    let refusal = World::dirty().judge(&posix("git stash drop; git push -f; rm plan.txt")).unwrap();
    assert_eq!((refusal.decision, refusal.rule.as_str()), (Decision::Block, "force-push"));
}

#[test]
fn an_mcp_server_must_be_on_both_lists() {
    let world = world(
        json!({"mcp_servers": ["git-hub", "docs"]}),
        json!({"mcp_servers": ["git-hub", "mail"]}),
    );
    for (server, rule) in
        [("git-hub", "allow"), ("baba", "allow"), ("docs", "mcp-server"), ("mail", "mcp-server")]
    {
        assert_eq!(world.rule(&Call::Mcp { server: server.into() }), rule, "{server}");
        assert_eq!(
            world.rule(&Call::McpJoined { name: format!("{server}-list-all"), separator: '-' }),
            rule,
            "{server}"
        );
    }
}

#[test]
fn mistakes_are_reported_and_the_rest_holds() {
    let settings = json!({"rules": {"force-psuh": "ask", "skip-hooks": "ask"}, "protect": ["a["], "exceptions": [{"rule": "edit-git"}]});
    let (policy, mistakes) = policy(json!({}), settings);
    assert_eq!(
        Vec::from_iter(mistakes.iter().map(|mistake| mistake.cause.as_str())),
        [
            "`a[` is not a pattern: a `[` is not closed",
            "there is no rule `force-psuh`; did you mean `force-push`?",
            "the exception to `edit-git` names no command or path",
        ]
    );
    assert_eq!(policy.decision("skip-hooks"), Some((Decision::Ask, Some(Layer::Repository))));
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = include_str!("../../../../docs/guard.md");
    for rule in RULES {
        let row = format!("| `{}` | {} | {} |", rule.id, rule.default.name(), rule.summary);
        assert!(manual.contains(&row), "docs/guard.md lacks {row}");
    }
}
