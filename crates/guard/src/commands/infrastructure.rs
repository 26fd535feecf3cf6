//! Clouds, clusters, hosted services and container volumes.

use super::subcommands::{Table, is_rehearsal, row, summary};
use crate::args::{Args, Invocation, listed};
use crate::judge::Judge;
use crate::pattern::any_wildcard;
use crate::rules;

const DESTROYS: &str = "destroys live resources, and the data in them";
const PREVIEW: &str =
    "Show what it would remove with a plan, a dry run or a listing, and ask the user to run it.";

pub(super) const COMMANDS: &[Table] = &[
    Table {
        rule: &rules::DESTROY_INFRASTRUCTURE,
        does: DESTROYS,
        instead: PREVIEW,
        rows: &[
            row("terraform tofu terragrunt", "destroy|destroy-all").unless("plan show"),
            row("terraform tofu terragrunt", "apply -destroy|--destroy|-destroy=true"),
            row("terraform tofu terragrunt", "state rm").unless("-dry-run"),
            row("terraform tofu", "workspace delete"),
            row("pulumi", "destroy|down"),
            row("pulumi", "stack rm"),
            row("cdk cdktf aws-cdk vagrant", "destroy"),
            row("serverless sls sst", "remove"),
            row("sam eksctl kops copilot argocd", "delete"),
            row("helm", "uninstall|delete|del|un").unless("plugin"),
            row("helmfile", "destroy|delete"),
            row("aws", "s3 rb"),
            row("aws", "s3 rm --recursive"),
            row("aws", "s3 sync s3://* --delete")
                .unless("./dist* dist* ./build* build* ./out* out* ./public* public*"),
            row(
                "gcloud az doctl hcloud linode-cli oci openstack scw",
                "delete|destroy|purge|delete-batch",
            )
            .unless("config list describe show"),
            row("gcloud", "storage rm -r|--recursive"),
            row("gsutil", "rm -r|-rf|-ra"),
            row("gsutil", "rm *[*]"),
            row("gsutil s3cmd mc", "rb"),
            row("s3cmd mc", "rm|del -r|--recursive"),
            row("rclone", "purge|delete"),
            row("gh glab", "repo|release|project delete").unless("create list view"),
            row("gh", "api DELETE|-XDELETE|--method=DELETE").unless(
                "*/comments/* */labels/* */reactions/* */caches* */assignees */requested_reviewers",
            ),
            row("heroku", "destroy|*:destroy|pg:reset"),
            row("fly flyctl", "destroy|delete"),
            row("vercel", "remove|rm").unless("env alias"),
            row("netlify firebase", "*:delete|database:remove"),
            row("wrangler railway supabase neonctl pscale turso", "delete|destroy")
                .unless("secret key"),
            row("kubeadm", "reset"),
            row("zfs zpool", "destroy"),
        ],
    },
    Table {
        rule: &rules::DELETE_VOLUMES,
        does: "deletes volumes, which may hold the only copy of a database",
        instead: "Stop or remove the containers and keep their volumes (`docker compose down` without `-v`), or ask the user.",
        rows: &[
            row("docker podman nerdctl", "volume rm|remove|prune"),
            row("docker podman nerdctl", "system prune --volumes"),
            row("docker podman docker-compose podman-compose", "down -v|--volumes"),
            row("podman", "system reset"),
        ],
    },
];

const AWS_DESTROYS: &str =
    "delete-* terminate-* purge-* batch-delete-* schedule-key-deletion close-account";
const AWS_ROUTINE: &str = "delete-message* delete-tags delete-object delete-item delete-change-set";
/// What a controller makes again, or what has run its course.
const REPLACEABLE: &str = "pod pods po job jobs replicaset rs event events";
/// What holds no data, though deleting it may take a service down.
const STATELESS: &str = "deployment deployments deploy service services svc ingress ingresses ing configmap configmaps cm cronjob cronjobs cj daemonset daemonsets ds hpa";

pub(super) fn check(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    match call.program {
        "kubectl" | "oc" | "k" if !is_rehearsal(call.args) => kubernetes(judge, call),
        "aws" if !is_rehearsal(call.args) => aws(judge, call),
        _ => {}
    }
}

fn aws(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    let args = Args::parse(call.args, "--profile --region --output --endpoint-url --query --color");
    let operation = args.operand(1);
    if any_wildcard(AWS_DESTROYS, operation) && !any_wildcard(AWS_ROUTINE, operation) {
        judge.refuse(
            &rules::DESTROY_INFRASTRUCTURE,
            format!("{} {DESTROYS}.", summary(call)),
            PREVIEW,
        );
    }
}

fn kubernetes(judge: &mut Judge<'_>, call: &Invocation<'_>) {
    let args = Args::parse(
        call.args,
        "-n -l -f -k -o -s --namespace --context --kubeconfig --cluster --user --selector --filename --field-selector --grace-period --timeout",
    );
    if args.operand(0) != "delete" {
        return;
    }
    // Either `KIND,KIND NAME…` or `KIND/NAME…`.
    let kinds: Vec<_> = if args.operand(1).contains('/') {
        args.operands_from(1).iter().filter_map(|name| name.split('/').next()).collect()
    } else {
        args.operand(1).split(',').collect()
    };
    let is_replaceable = |kind: &&str| listed(REPLACEABLE, kind);
    let is_stateless = |kind: &&str| is_replaceable(kind) || listed(STATELESS, kind);
    let rule = if args.has("--all -A --all-namespaces") {
        &rules::DESTROY_INFRASTRUCTURE
    } else if kinds.iter().all(is_replaceable) {
        return;
    } else if kinds.iter().all(is_stateless) || args.has("-f -k --filename --kustomize") {
        &rules::DELETE_WORKLOAD
    } else {
        &rules::DESTROY_INFRASTRUCTURE
    };
    judge.refuse(
        rule,
        format!("{} removes live resources from the cluster.", summary(call)),
        "See what would go with `--dry-run=client`, and ask the user to run it. To restart, use `kubectl rollout restart`.",
    );
}
