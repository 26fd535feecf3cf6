//! The gates and their rules. This one list feeds `explain`, SARIF and suppression.

use baba_repo::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    Sql,
    Assertion,
    Credential,
    Tampering,
    Duplicate,
    /// It runs the repository's tests, so only `wrap --red-green` asks for it.
    RedGreen,
    /// The rules of `agents audit`, which `wrap` does not run.
    Guide,
}

impl Gate {
    pub const ALL: [Self; 5] =
        [Self::Sql, Self::Assertion, Self::Credential, Self::Tampering, Self::Duplicate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sql => "sql",
            Self::Assertion => "assertion",
            Self::Credential => "credential",
            Self::Tampering => "tampering",
            Self::Duplicate => "duplicate",
            Self::RedGreen => "red-green",
            Self::Guide => "guide",
        }
    }

    /// Whether it has nothing to say of a tree by itself.
    pub fn needs_change(self) -> bool {
        matches!(self, Self::Tampering | Self::Duplicate)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub gate: Gate,
    /// That of its worst findings.
    pub severity: Severity,
    pub cwe: Option<u32>,
    pub summary: &'static str,
    pub why: &'static str,
    /// The file that the examples would be in. A test runs them.
    pub example_file: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

impl Rule {
    /// Whether it reads Markdown, and not code.
    pub fn is_for_guides(&self) -> bool {
        self.example_file.ends_with(".md")
    }
}

pub const RULES: [&Rule; 5] = [&SQL, &ASSERTION, &CREDENTIAL, &TAMPERING, &DUPLICATE];

pub(crate) static SQL: Rule = Rule {
    id: "sql-interpolation",
    gate: Gate::Sql,
    severity: Severity::Critical,
    cwe: Some(89),
    summary: "SQL text is built from a value that is not constant",
    why: "Whoever controls that value can change what the query does. Pass values apart from the text, as \
          parameters. A table or column name cannot be a parameter: pick it from fixed names, or quote it with the \
          driver's own function. A statement that is returned or stored, so that its use is not seen, is medium.",
    example_file: "users.py",
    // baba-ignore sql: this is the example of what not to write
    bad: "def find(cur, name):\n    cur.execute(f\"SELECT id FROM users WHERE name = '{name}'\")\n",
    good: "def find(cur, name):\n    cur.execute(\"SELECT id FROM users WHERE name = %s\", (name,))\n",
};

pub(crate) static ASSERTION: Rule = Rule {
    id: "assertionless-test",
    gate: Gate::Assertion,
    severity: Severity::High,
    cwe: None,
    summary: "A test asserts nothing",
    why: "It stays green whatever the code returns, so it reports safety that is not there. An assertion that \
          cannot fail counts as none. Helpers in the same file are followed; name others under `assertions` in the \
          settings.",
    example_file: "test_cart.py",
    bad: "def test_total():\n    total([1, 2])\n    assert True\n",
    good: "def test_total():\n    assert total([1, 2]) == 3\n",
};

pub(crate) static CREDENTIAL: Rule = Rule {
    id: "hardcoded-credential",
    gate: Gate::Credential,
    severity: Severity::Critical,
    cwe: Some(798),
    summary: "A secret is written in a file",
    why: "Everyone who can read the repository or its history has it, and deleting the line does not take it back. \
          Revoke it, and read the new one from the environment or a secret store.",
    example_file: "billing.py",
    bad: "API_KEY = \"<32 random letters and digits>\"\n",
    good: "API_KEY = os.environ[\"API_KEY\"]\n",
};

pub(crate) static TAMPERING: Rule = Rule {
    id: "test-tampering",
    gate: Gate::Tampering,
    severity: Severity::High,
    cwe: None,
    summary: "A change weakens a test while the code that it tests remains",
    why: "Deleting, skipping or focusing a test, or removing its assertions, turns a failure green without mending \
          it. Mend the code, or correct what the test expects. Moving or renaming a test is fine, and so is removing \
          it with its code.",
    example_file: "test_cart.py",
    bad: "@pytest.mark.skip\ndef test_total():\n    assert total([1, 2]) == 3\n",
    good: "def test_total():\n    assert total([1, 2]) == 3\n",
};

pub(crate) static DUPLICATE: Rule = Rule {
    id: "duplicate-function",
    gate: Gate::Duplicate,
    severity: Severity::Low,
    cwe: None,
    summary: "A change adds a function that the repository already has",
    why: "Two copies drift apart, and a fix reaches only one. Call the one that exists, or share what they have in \
          common. Variable names, comments and layout make no difference. Moving or renaming a function is fine, and \
          short functions, overrides and tests are left alone. It costs no points and never fails --strict.",
    example_file: "prices.py",
    bad: "def total(items, tax):\n    net = sum(item.price * item.count for item in items if not item.is_gift)\n    \
          return round(net * (1 + tax.rate), 2)\n\n\n\
          def amount_due(rows, vat):\n    base = sum(row.price * row.count for row in rows if not row.is_gift)\n    \
          return round(base * (1 + vat.rate), 2)\n",
    good: "def total(items, tax):\n    net = sum(item.price * item.count for item in items if not item.is_gift)\n    \
           return round(net * (1 + tax.rate), 2)\n",
};

pub static RED_GREEN: Rule = Rule {
    id: "red-green",
    gate: Gate::RedGreen,
    severity: Severity::High,
    cwe: None,
    summary: "A new test does not depend on the change",
    why: "A test that passes without the change says nothing about it, and would still pass if the change were \
          lost. `wrap --since REF --red-green` runs the tests with the rest of the change and without it. In the \
          examples, the change makes `total` skip refunds.",
    example_file: "test_prices.py",
    bad: "def test_refunds_are_skipped():\n    assert total([1, 2]) == 3\n",
    good: "def test_refunds_are_skipped():\n    assert total([1, 2, -2]) == 3\n",
};
