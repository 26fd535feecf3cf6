//! Git commands, against real repositories.

use crate::world::World;

#[test]
fn discarding_is_refused_only_if_there_is_work() {
    let commands = "
        git reset -q --har
        git -C api checkout -- .
        git checkout api/server.go
        git checkout main -- '*.go'
        git switch --discard-changes main
        git restore -SW :/
        git clean -d --force
        git rm -rf api
        git diff HEAD -- api | git apply --reverse
    ";
    World::dirty().check(&format!("[discard-changes]{commands}"));
    World::clean().check(&format!("[allow]{commands}"));
}

#[test]
fn only_the_named_work_counts() {
    World::dirty().check(
        "
        [allow]
        git restore guide api/routes.go
        git restore --staged api
        git checkout release/2.x
        git checkout HEAD~2 -- api/removed.go
        git clean -fd guide
        git diff guide | git apply -R
        git diff > /tmp/p; git apply -R other.patch
        git show HEAD:api/server.go > /tmp/server.go
        git show HEAD~1:api/routes.go > api/routes.go
        git show HEAD:api/server.go; echo new > api/server.go
        git stash && git reset --hard
        cd $(mktemp -d) && git init && git reset --hard
        [discard-changes]
        git clean -fX
        git restore lib/unheard-of.go
        git stash && git clean -f
        git submodule foreach git reset --hard
        [delete-work]
        git show main:api/server.go > api/server.go
        [drop-stash]
        git stash drop -q
    ",
    );
}

#[test]
fn a_branch_may_go_if_its_commits_stay() {
    let world = World::clean();
    world.git("branch merged");
    world.git("switch -qc topic");
    world.write("new.go", "x");
    world.commit();
    world.check("[lose-commits]\ngit reset --hard main\ngit checkout -B topic main");
    world.git("branch twin");
    world.check("[allow]\ngit reset --hard main");
    world.git("switch -q main");
    world.check(
        "
        [allow]
        git branch -D merged twin
        git checkout -B fresh
        git branch --merged | xargs git branch -D
        [lose-commits]
        git branch -D topic twin
        git branch --delete --force unheard-of
        [force-push]
        git push --force-with-lease
    ",
    );
}

#[test]
fn history_and_hooks() {
    World::clean().check(
        "
        [force-push]
        git push -uf origin topic
        git push origin +HEAD:topic
        git push --mirror spare
        [delete-remote-ref]
        git push origin :topic
        [erase-history]
        git filter-repo --invert-paths --path a
        git gc --prune=all
        [skip-hooks]
        git commit -anm x
        git -c core.hooksPath= commit
        git config --local core.hookspath /dev/null
        export HUSKY=0; git push
        env SKIP=lint git commit
        uvx pre-commit uninstall
        [allow]
        git push --force-with-lease origin HEAD:topic
        git push -f --dry-run
        git commit -uno -m -n
        git merge -n --no-verify-signatures topic
        git config core.hooksPath
        HUSKY=0 npm ci && git commit
    ",
    );
}

#[cfg(unix)]
#[test]
fn a_repositorys_helpers_never_run() {
    let world = World::clean();
    world.write(".git/info/attributes", "* filter=probe\n");
    world.git("config filter.probe.clean >filtered");
    world.git("config core.fsmonitor >monitored");
    world.write("api/server.go", "other\n");
    world.check("[discard-changes]\ngit reset --hard");
    assert!(
        !world.place.root.join("filtered").exists() && !world.place.root.join("monitored").exists()
    );
}

#[cfg(unix)]
#[test]
fn a_git_that_hangs_means_there_is_work() {
    let world = World::clean();
    let pipe = world.place.root.join(".git/pipe");
    assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    world.write(".git/config", "[include]\npath = pipe\n");
    world.check("[discard-changes]\ngit reset --hard");
}
