//! Every secret here is made at run time.

use baba_gates::{Gate, Options, Violation, findings, violations};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BASE62: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

fn draw(alphabet: &str, length: usize, seed: u64) -> String {
    let hash = |at: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed);
    (0..length)
        .map(|at| char::from(alphabet.as_bytes()[hash(at) as usize % alphabet.len()]))
        .collect()
}

/// `@` stands for a random value.
fn judge(path: &str, template: &str, exhaustive: bool) -> Vec<Violation> {
    let options = Options { gates: vec![Gate::Credential], exhaustive, ..Options::default() };
    violations(path, &template.replace('@', &draw(BASE62, 32, 7)), &options).unwrap()
}

const SECRETS: &[(&str, &str)] = &[
    ("a.py", "self.db_password: str = '@'"),
    ("a.py", "connect(host='db', password=b\"@\")"),
    ("a.py", "def f(api_key='@'): pass"),
    ("a.py", "config['SECRET_KEY'] = ('@')"),
    ("a.py", "value = os.getenv('JWT_SECRET', '@')"),
    ("a.py", "token = os.getenv('T') or '@'"),
    ("a.py", "token = Field(default='@')"),
    ("a.py", "headers = {'Authorization': 'Bearer @'}"),
    ("a.py", "ok = token == '@'"),
    ("a.py", "user, password = 'bob', '@'"),
    ("a.go", "func f() { user, password := \"bob\", \"@\" }"),
    ("a.go", "var token, a = \"@\", \"\""),
    ("a.ts", "class A { private apiKey: string = '@' }"),
    ("a.ts", "const secret = process.env.S ?? `@`;"),
    ("a.ts", "function f(accessToken = '@') {}"),
    ("a.js", "client.setApiKey('@');"),
    ("a.js", "const signingKey = Buffer.from('@', 'hex');"),
    ("a.jsx", "const a = <Map apiKey=\"@\" />;"),
    ("a.go", "var jwtKey = []byte(\"@\")"),
    ("a.go", "func f() { m := map[string]string{\"token\": `@`} }"),
    ("a.go", "func f() { cfg.Password = \"@\" }"),
    ("a.rs", "static TOKEN: &[u8] = b\"@\";"),
    ("a.rs", "fn f() { let secret = String::from(r#\"@\"#); }"),
    ("a.rs", "fn f() { let token = var(\"T\").unwrap_or_else(|_| \"@\".into()); }"),
    ("a.rs", "fn f() { json!({\"password\": \"@\"}); }"),
    (".env.production", "export DB_PASSWORD=@ # live"),
    ("a.yml", "db:\n  password: '@'"),
    ("a.yml", "- name: API_TOKEN\n  value: @"),
    ("a.yml", "- SECRET=${SECRET:-@}"),
    ("a.json", "{\"a\":1,\"clientSecret\":\"@\"}"),
    ("a.xml", "<password>@</password>"),
    ("a.properties", "spring.datasource.password = @"),
    (".npmrc", "//registry.invalid/:_authToken=@"),
];

const CLEAN: &[(&str, &str)] = &[
    ("a.py", "author = '@'"),
    ("a.py", "token_id = '@'"),
    ("a.py", "next_page_token = '@'"),
    ("a.py", "token = lookup('@')"),
    ("a.py", "token = f'{prefix}@'"),
    ("a.py", "token = 'test-@'"),
    ("a.py", "token = 'https://a.invalid/@'"),
    ("a.py", "password = 'pbkdf2_sha256$1000$@'"),
    ("a.py", "# token = '@'"),
    ("a.py", "token = 'accessTokenExpiresInSeconds'"),
    ("a.py", "secret = 'BILLING_SECRET_V2_EU_1'"),
    ("a.py", "private_key = 'keys/2024-q3/rsa4096.pem'"),
    ("a.py", "token = '0123456789abcdefABCDEF'"),
    ("a.ts", "const password = '^(?=.*[A-Z])(?=.*[0-9]).{8,}$';"),
    ("a.ts", "const publicApiKey = '@';"),
    ("a.ts", "const key = '@';"),
    ("a.go", "var a, token = \"@\", \"\""),
    ("a.json", "{\"webhook_secret\": \"Webhook-Geheimnis-Schluessel\"}"),
    ("a.yml", "token: ${{ secrets.DEPLOY_TOKEN_2 }}"),
    (".env", "COMMIT=@"),
    ("package-lock.json", "{\"token\": \"@\"}"),
];

#[test]
fn a_random_value_under_a_secrets_name_is_found_once() {
    for (path, template) in SECRETS {
        assert_eq!(judge(path, template, false).len(), 1, "{template}");
    }
}

#[test]
fn look_alikes_are_clean() {
    for (path, template) in CLEAN {
        assert_eq!(judge(path, template, false), [], "{template}");
    }
}

#[test]
fn provider_formats_are_found_under_any_name_and_never_shown() {
    let body = |length| draw(BASE62, length, 3);
    let fence = |word| format!("-----{word} RSA PRIVATE KEY-----");
    for token in [
        format!("ghs_{}", body(36)),
        format!("ASIA{}", body(16).to_uppercase()),
        format!("rk_live_{}", body(30)),
        format!("AIza{}", body(35)),
        format!("xoxp-{}-{}", draw("0123456789", 12, 1), body(24)),
        format!("sk-ant-api03-{}", body(90)),
        format!("{}\\n{}\\n{}", fence("BEGIN"), body(64), fence("END")),
        format!("postgres://app:{}\x40db.internal/a", body(20)),
        format!("https://x:ghp_{}\x40git.internal", body(36)),
    ] {
        let text = format!("a = ['{}', 'see {token}']\n", draw(BASE62, 40, 4));
        let found =
            findings("a.py", &text, &violations("a.py", &text, &Options::default()).unwrap())
                .findings;
        assert_eq!(found.len(), 1, "{token}");
        let shown = format!("{found:?}").to_lowercase();
        assert!(
            !shown.contains(&body(8).to_lowercase())
                && !shown.contains(&draw(BASE62, 8, 4).to_lowercase()),
            "{shown}"
        );
    }
}

#[test]
fn formats_that_only_show_a_shape_are_clean() {
    for token in [
        format!("ghp_{}", "x".repeat(36)),
        format!("AKIA{}EXAMPLE", draw(BASE62, 9, 1).to_uppercase()),
        format!("sk-ant-{}", "put-your-own-anthropic-key-in-this-place"),
        format!("{}AIza{}", draw(BASE62, 9, 1), draw(BASE62, 35, 2)),
        format!("-----{} PRIVATE KEY-----\\n...", "BEGIN"),
        format!("postgres://app:{}\x40localhost/a", draw(BASE62, 20, 1)),
    ] {
        let text = format!("a = '{token}'");
        assert_eq!(violations("a.py", &text, &Options::default()).unwrap(), [], "{token}");
    }
}

#[test]
fn nearly_every_generated_secret_looks_random() {
    let symbols = format!("{BASE62}!#%&*+-=^_");
    for (alphabet, length) in
        [(BASE62, 16), (BASE62, 32), ("0123456789abcdef", 32), (&BASE62[26..], 24), (&symbols, 24)]
    {
        let text: String =
            (0..1000).map(|seed| format!("TOKEN='{}'\n", draw(alphabet, length, seed))).collect();
        let found = violations(".env", &text, &Options::default()).unwrap().len();
        assert!(found >= 990, "{found} of 1000 from {alphabet}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_fast_path_finds_what_the_full_parse_finds(
        path in prop::sample::select(&["a.py", "a.ts", "a.js", "a.go", "a.rs"][..]),
        picks in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize), 1..8),
    ) {
        let lines: Vec<_> = SECRETS.iter().chain(CLEAN).filter(|(own, _)| *own == path).map(|(_, line)| *line).collect();
        let place = |(pick, shape): &(prop::sample::Index, usize)| match (path, shape, pick.get(&lines)) {
            ("a.py", 0, line) => format!("def g():\n    {line}\n    pass\n"),
            ("a.py", 1, line) => format!("class C(B):\n    '''it's\ndef x():'''\n    def m(self):\n        {line}\n        pass\n"),
            ("a.ts" | "a.js", 0, line) => format!("function g() {{ /'/; {line} }}\n"),
            ("a.rs", 0, line) => format!("mod m {{ /* \" */ {line} }}\n"),
            (_, _, line) => format!("{line}\n"),
        };
        let program: String = picks.iter().map(place).collect();
        prop_assert_eq!(judge(path, &program, false), judge(path, &program, true));
    }
}

#[test]
fn an_unclosed_bracket_or_quote_hides_no_later_secret() {
    for broken in ["x = [1, 2", "def g(x:\n    pass", "x = {'a': 1", "x = 'open"] {
        let text = format!("{broken}\n\ndef f(c):\n    pass\n\ntoken = '@'\n");
        assert_eq!(judge("a.py", &text, false).len(), 1, "{broken}");
    }
}

#[test]
fn a_token_that_opens_a_line_of_a_diff_is_masked() {
    let token = format!("ghp_{}", draw(BASE62, 36, 3));
    for before in ["+", "@@ -0,0 +1 @@\n+", "-"] {
        let masked = baba_gates::mask_tokens(&format!("{before}{token}\n"));
        assert!(masked.starts_with(before) && !masked.contains(&token), "{masked}");
    }
}
