//! Stacks, archetypes and projects.

use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::depot;

fn detect(files: &[(&str, &str)]) -> Value {
    Project::with(files).json(&["detect"])
}

#[test]
fn a_service_is_described_with_its_proofs_and_its_map() {
    let found = depot(&[]).json(&["detect"]);
    assert_eq!(found["archetype"], "api_backend");
    assert_eq!(found["runtime"], "Python 3.12+");
    assert_eq!(
        [&found["orm"], &found["database"], &found["auth"]],
        [&json!(["sqlalchemy"]), &json!(["postgresql"]), &json!(["jwt"])]
    );
    assert_eq!(found["commands"]["test"], "uv run pytest");
    assert_eq!(found["commands"]["build"], Value::Null);
    assert_eq!(found["evidence"]["install"]["source"], "uv.lock");
    assert_eq!(found["routes"][0]["path"], "/crates/{number}");
    assert_eq!(found["models"][0]["name"], "Crate");
    assert_eq!(found["stack"]["primary"], "python");
}

#[test]
fn each_manifest_gives_its_framework_database_and_test_command() {
    let pom = "<project><parent><artifactId>spring-boot-starter-parent</artifactId></parent><dependencies>\
               <dependency><artifactId>postgresql</artifactId></dependency></dependencies></project>";
    let gradle = "plugins {\n  id(\"org.springframework.boot\") version \"3.4.0\"\n}\ndependencies {\n  runtimeOnly(\"com.mysql:mysql-connector-j\")\n}\n";
    let composer =
        r#"{"require": {"laravel/framework": "^11"}, "require-dev": {"pestphp/pest": "^3"}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files<'_>, _, _, _); 9] = [
        (
            &[(
                "Pipfile",
                "[packages]\nFlask = \"*\"\nPyMySQL = \"*\"\n[dev-packages]\npytest = \"*\"\n",
            )],
            "flask",
            "mysql",
            "pipenv run pytest",
        ),
        (
            &[("requirements/base.txt", "Django==5.1\npsycopg2-binary\n"), ("site/manage.py", "")],
            "django",
            "postgresql",
            "python site/manage.py test site/",
        ),
        (
            &[(
                "setup.py",
                "setup(name='a', install_requires=[\n'fastapi[all]',\n'aiosqlite'], tests_require=['pytest'])",
            )],
            "fastapi",
            "sqlite",
            "python -m pytest",
        ),
        (
            &[(
                "go.mod",
                "module a\nrequire (\n\tgithub.com/labstack/echo/v4 v4.1.0\n\tgithub.com/jackc/pgx/v5 v5.0.0\n\tgithub.com/gin-gonic/gin v1.0.0 // indirect\n)\n",
            )],
            "echo",
            "postgresql",
            "go test ./...",
        ),
        (
            &[
                ("Cargo.toml", "[workspace]\nmembers = [\"api\"]\n"),
                (
                    "api/Cargo.toml",
                    "[dependencies]\naxum = \"0.8\"\nsqlx = { version = \"0.8\", features = [\"sqlite\"] }\n",
                ),
            ],
            "axum",
            "sqlite",
            "cargo test --workspace",
        ),
        (
            &[
                ("Gemfile", "gem 'rails'\ngem 'trilogy'\n# gem 'sinatra'\n"),
                ("bin/rails", ""),
                ("test/a_test.rb", ""),
            ],
            "rails",
            "mysql",
            "bin/rails test",
        ),
        (
            &[
                ("composer.json", composer),
                ("artisan", ""),
                (".env.example", "DB_CONNECTION=pgsql\n"),
            ],
            "laravel",
            "postgresql",
            "php artisan test",
        ),
        (&[("pom.xml", pom), ("mvnw", "")], "spring", "postgresql", "./mvnw test"),
        (&[("build.gradle.kts", gradle), ("gradlew", "")], "spring", "mysql", "./gradlew test"),
    ];
    for (files, framework, database, test) in cases {
        let found = detect(files);
        let got = json!([found["frameworks"], found["database"], found["commands"]["test"]]);
        assert_eq!(got, json!([[framework], [database], test]), "{files:?}");
    }
}

#[test]
fn a_package_json_beside_django_is_only_tooling() {
    let found = detect(&[
        ("requirements.txt", "django\n"),
        ("manage.py", "import django\n"),
        (
            "package.json",
            r#"{"scripts": {"test": "jest", "build": "vite build"}, "devDependencies": {"typescript": "5"}}"#,
        ),
        ("assets/a.ts", ""),
        ("assets/b.ts", ""),
    ]);
    assert_eq!(found["archetype"], "opinionated_monolith");
    assert_eq!(found["languages"][0], "python");
    assert_eq!(found["commands"]["test"], "python manage.py test");
    assert_eq!(found["commands"]["build"], "npm run build");
}

#[test]
fn workspace_members_share_the_roots_package_manager() {
    let found = detect(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: ['apps/*']\n"),
        ("pnpm-lock.yaml", ""),
        (
            "apps/api/package.json",
            r#"{"scripts": {"test": "vitest run"}, "dependencies": {"hono": "4"}}"#,
        ),
        ("apps/web/package.json", r#"{"dependencies": {"vue": "3"}}"#),
    ]);
    assert_eq!(found["archetype"], "fullstack_hybrid");
    assert_eq!(found["commands"]["test"], "pnpm -r run test");
    assert_eq!(found["projects"][1]["commands"]["test"], "pnpm run test");
}

#[test]
fn a_pnpm_settings_file_does_not_hide_a_front_end() {
    let found = detect(&[
        ("package.json", r#"{"devDependencies": {"@sveltejs/kit": "2"}}"#),
        ("pnpm-workspace.yaml", "onlyBuiltDependencies: [esbuild]\n"),
        ("src/routes/+page.svelte", ""),
    ]);
    assert_eq!(found["archetype"], "reactive_frontend");
    assert_eq!(found["frameworks"], json!(["sveltekit", "svelte"]));
}

#[test]
fn examples_fixtures_vendored_code_and_test_dependencies_do_not_count() {
    let express = r#"{"version": "1.0.0", "dependencies": {"express": "4"}}"#;
    let found = detect(&[
        ("package.json", r#"{"devDependencies": {"express": "4", "react": "19"}}"#),
        ("index.js", ""),
        ("examples/a/package.json", express),
        ("test/fixtures/b/package.json", express),
        ("third_party/c/package.json", express),
    ]);
    assert_eq!(found["frameworks"], json!([]));
    assert_eq!(found["projects"].as_array().unwrap().len(), 1);
}

#[test]
fn a_broken_manifest_is_named_and_the_rest_still_works() {
    let deep = "[".repeat(100_000);
    let nested = "<a>".repeat(100_000);
    for (file, text) in [
        ("package.json", "{\"name\": \"x\",\n\"scripts\": {"),
        ("package.json", &deep),
        ("Cargo.toml", "[package\n"),
        ("Cargo.toml", &format!("a = {deep}")),
        ("pom.xml", "<project><a></project>"),
        ("pom.xml", &nested),
        ("go.mod", "require (\n"),
        (".github/workflows/ci.yml", "jobs: [\n"),
    ] {
        let run = depot(&[(file, text)]).baba(&["detect", "--json"]).exits(0);
        assert!(run.stderr.contains(file) && run.stderr.contains("cannot parse"), "{run:?}");
        assert_eq!(run.json()["frameworks"], json!(["fastapi"]));
    }
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let package = "\u{feff}{ // scripts\r\n\"scripts\": {\"lint\": \"eslint .\",},}";
    for (file, bytes) in [
        ("requirements.txt", utf16("\u{feff}Django>=5\r\n")),
        ("requirements.txt", utf16("Django>=5\r\n")),
        ("Requirements.TXT", b"# depend\xeancias\rDJANGO\r".to_vec()),
    ] {
        let project = Project::with(&[("package.json", package)]);
        project.write(file, bytes);
        let found = project.json(&["detect"]);
        assert_eq!(found["frameworks"], json!(["django"]), "{file}");
        assert_eq!(found["commands"]["lint"], "npm run lint");
    }
}

#[test]
fn scan_carries_the_stack_and_the_map_unless_told_not_to() {
    let project = depot(&[]);
    let report = project.json(&["scan"]);
    assert_eq!(report["stack"]["frameworks"], json!(["fastapi"]));
    assert_eq!(report["matryoshka"]["models"][0]["name"], "Crate");
    assert_eq!(report["matryoshka"]["gaps"][0]["fixable"], true);
    assert_eq!(project.json(&["scan", "--no-map"])["matryoshka"]["models"], Value::Null);
    assert!(project.baba(&["scan"]).stdout.contains("`baba fix`, which takes it to L4"));
}
