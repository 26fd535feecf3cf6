//! No test here opens a tracer, so nothing is sent.

use baba_trace::Exporter;

use crate::run::{ENDPOINT, Variables, env};

const BASE: (&str, &str) = (ENDPOINT, "http://otel.example:4318/");
const PUBLIC: (&str, &str) = ("LANGFUSE_PUBLIC_KEY", "public");
const SECRET: (&str, &str) = ("LANGFUSE_SECRET_KEY", "hidden");

fn addresses(variables: Variables<'_>) -> Vec<String> {
    let exporters = Exporter::from_env(&env(variables)).unwrap();
    exporters.iter().map(|exporter| exporter.address().to_owned()).collect()
}

#[test]
fn nothing_is_exported_unless_asked_for() {
    let cases: [Variables<'_>; _] = [
        &[],
        &[(ENDPOINT, " "), ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"), PUBLIC],
        &[BASE, PUBLIC, SECRET, ("OTEL_SDK_DISABLED", "TRUE")],
        &[BASE, PUBLIC, SECRET, ("OTEL_TRACES_EXPORTER", "none")],
        &[BASE, PUBLIC, SECRET, ("OTEL_TRACES_SAMPLER", "always_off")],
        &[BASE, ("OTEL_TRACES_SAMPLER", "parentbased_always_off")],
        &[PUBLIC, SECRET, ("LANGFUSE_TRACING_ENABLED", "False")],
    ];
    for variables in cases {
        assert_eq!(addresses(variables), [""; 0], "{variables:?}");
    }
}

#[test]
fn the_more_specific_address_wins() {
    assert_eq!(addresses(&[BASE]), ["http://otel.example:4318/v1/traces"]);
    let traces = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "https://traces.example/in/");
    assert_eq!(addresses(&[BASE, traces]), [traces.1]);
    let path = "api/public/otel/v1/traces";
    assert_eq!(addresses(&[PUBLIC, SECRET]), [format!("https://cloud.langfuse.com/{path}")]);
    let own = ("LANGFUSE_OTEL_TRACES_EXPORT_PATH", "/in");
    assert_eq!(addresses(&[PUBLIC, SECRET, own]), ["https://cloud.langfuse.com/in"]);
    let named_twice = [
        ("LANGFUSE_HOST", "https://old.example"),
        ("LANGFUSE_BASE_URL", "https://new.example/"),
        (ENDPOINT, "https://new.example/api/public/otel"),
        PUBLIC,
        SECRET,
    ];
    assert_eq!(addresses(&named_twice), [format!("https://new.example/{path}")]);
}

#[test]
fn a_mistake_names_its_variable_and_not_the_value() {
    for (name, value, words) in [
        (ENDPOINT, "hidden.example:4318", "does not start with https://"),
        (ENDPOINT, "https://user:hidden@otel.example", "holds a password"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "use http/protobuf"),
        ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "hidden", "is neither"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "hidden", "no list of headers"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "a=hidden%0Ab", "no list of headers"),
        ("SSL_CERT_FILE", "hidden.pem", "no file of certificates"),
        (SECRET.0, SECRET.1, "LANGFUSE_PUBLIC_KEY is not set"),
    ] {
        let variables = [(name, value), (ENDPOINT, "https://otel.example")];
        let error = Exporter::from_env(&env(&variables)).err().unwrap().to_string();
        assert!(
            error.contains(name) && error.contains(words) && !error.contains("hidden"),
            "{error}"
        );
    }
}
