//! Maven and Gradle builds.

use baba_repo::settings::Job;

use crate::folder::{Folder, quoted, version_in};
use crate::project::Scope;
use crate::{Ecosystem, Project};

pub(super) const MANIFESTS: &[&str] =
    &["pom.xml", "build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];

/// The XML parser recurses, so deeper nesting is refused before it sees the file.
const MAX_XML_DEPTH: usize = 100;

/// Job, plugin, Maven goal and Gradle task.
const PLUGINS: &[(Job, &str, &str, &str)] = &[
    (Job::Lint, "spotless", "spotless:check", "spotlessCheck"),
    (Job::Lint, "checkstyle", "checkstyle:check", "checkstyleMain"),
    (Job::Lint, "ktlint", "ktlint:check", "ktlintCheck"),
    (Job::Lint, "detekt", "detekt:check", "detekt"),
    (Job::Format, "spotless", "spotless:apply", "spotlessApply"),
    (Job::Format, "javaformat", "spring-javaformat:apply", "format"),
];

struct Plugin {
    name: String,
    /// The Maven execution that holds all of its settings, which a bare goal would not get.
    execution: Option<String>,
}

impl Plugin {
    fn of_pom(name: &str, plugin: roxmltree::Node<'_, '_>) -> Self {
        let is_set_up = |node: &roxmltree::Node<'_, '_>| {
            node.children().any(|child| child.has_tag_name("configuration"))
        };
        let lists = plugin.children().filter(|child| child.has_tag_name("executions"));
        let own = lists.flat_map(|list| list.children()).find(is_set_up);
        let id = own.and_then(|it| it.children().find(|child| child.has_tag_name("id"))?.text());
        let execution = id.filter(|_| !is_set_up(&plugin)).map(|id| id.trim().to_owned());
        Self { name: name.to_owned(), execution }
    }
}

pub(super) fn read(folder: &mut Folder<'_>) -> Option<Project> {
    let file = folder.find(MANIFESTS)?;
    let mut project = Ecosystem::Jvm.project(folder, &file);
    let is_maven = file.to_ascii_lowercase().ends_with(".xml");
    let plugins =
        if is_maven { read_pom(&mut project, folder) } else { read_gradle(&mut project, folder) };
    if folder.has_dir("src/main/kotlin") {
        project.language = "kotlin";
    }

    let (wrapper, program) = if is_maven { ("mvnw", "mvn") } else { ("gradlew", "gradle") };
    let program = match folder.find_upwards(&[wrapper]).map(|wrapper| folder.local(&wrapper)) {
        Some(wrapper) if wrapper.contains('/') => wrapper,
        Some(wrapper) => format!("./{wrapper}"),
        None => program.to_owned(),
    };
    project.offer(
        Job::Build,
        format!("{program} {}", if is_maven { "package" } else { "build" }),
        &file,
    );
    project.offer(Job::Test, format!("{program} test"), &file);
    for (job, plugin, goal, task) in PLUGINS {
        let mut found = plugins.iter().filter(|it| it.name.contains(plugin)).peekable();
        if found.peek().is_some() {
            let execution = found.find_map(|it| it.execution.as_ref());
            let word = match execution {
                _ if !is_maven => (*task).to_owned(),
                Some(id) => crate::quote(&format!("{goal}@{id}")).into_owned(),
                None => (*goal).to_owned(),
            };
            project.offer(*job, format!("{program} {word}"), &file);
        }
    }
    Some(project)
}

/// Returns the build's plugins.
fn read_pom(project: &mut Project, folder: &mut Folder<'_>) -> Vec<Plugin> {
    let file = project.manifest.clone();
    let Some(text) = folder.text(&file) else { return Vec::new() };
    let parsed = match xml_depth(&text) {
        0..=MAX_XML_DEPTH => roxmltree::Document::parse(text.trim_start())
            .map_err(|error| (Some(error.pos().row as usize), error.to_string())),
        _ => Err((None, format!("it nests more than {MAX_XML_DEPTH} deep"))),
    };
    let Ok(pom) = parsed.map_err(|(line, cause)| folder.broken(&file, line, &cause)) else {
        return Vec::new();
    };
    let mut plugins = Vec::new();
    for node in pom.descendants() {
        let Some(parent) = node.parent_element() else { continue };
        let value = node.text().unwrap_or_default().trim();
        match (parent.tag_name().name(), node.tag_name().name()) {
            ("project", "artifactId") => project.name = Some(value.to_owned()),
            ("project", "modules") => project.is_workspace = true,
            ("plugin", "artifactId") => plugins.push(Plugin::of_pom(value, parent)),
            ("dependency" | "parent", "artifactId") => {
                let is_test =
                    parent.children().any(|c| c.has_tag_name("scope") && c.text() == Some("test"));
                project.depend(value, if is_test { Scope::Dev } else { Scope::Runtime });
            }
            ("properties", "java.version" | "maven.compiler.release" | "maven.compiler.source") => {
                project.runtime.version = java_version(value).or(project.runtime.version.take());
            }
            _ => {}
        }
    }
    plugins
}

fn xml_depth(xml: &str) -> usize {
    let depths = xml.split('<').skip(1).scan(0usize, |depth, tag| {
        let is_empty = tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        if tag.starts_with('/') {
            *depth = depth.saturating_sub(1);
        } else if !is_empty && !tag.starts_with(['!', '?']) {
            *depth += 1;
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Returns the build's plugins.
fn read_gradle(project: &mut Project, folder: &mut Folder<'_>) -> Vec<Plugin> {
    project.package_manager = "gradle";
    let mut files: Vec<_> = MANIFESTS[1..].iter().filter_map(|name| folder.find(&[name])).collect();
    files.extend(folder.find(&["gradle/libs.versions.toml"]));
    let text: Vec<_> = files.iter().filter_map(|file| folder.text(file)).collect();
    let mut plugins = Vec::new();
    for line in text.iter().flat_map(|text| text.lines()).map(str::trim) {
        let call = line.split([' ', '(']).next().unwrap_or_default();
        let first = quoted(line).next().unwrap_or(call);
        match call {
            _ if line.starts_with(['/', '*', '#']) => {}
            "rootProject.name" => project.name = Some(first.to_owned()),
            "include" => project.is_workspace = true,
            "id" | "apply" | "checkstyle" => {
                project.depend(first, Scope::Runtime);
                plugins.push(Plugin { name: first.to_owned(), execution: None });
            }
            _ if line.contains("JavaLanguageVersion")
                || matches!(call, "sourceCompatibility" | "jvmToolchain") =>
            {
                project.runtime.version = java_version(&line.replace('_', "."));
            }
            _ => {
                for artifact in quoted(line).filter_map(|coordinate| coordinate.split(':').nth(1)) {
                    project.depend(
                        artifact,
                        if call.starts_with("test") { Scope::Dev } else { Scope::Runtime },
                    );
                }
            }
        }
    }
    plugins
}

/// Java 8 and earlier call themselves `1.8`.
fn java_version(text: &str) -> Option<String> {
    version_in(text).map(|version| version.strip_prefix("1.").unwrap_or(&version).to_owned())
}
