//! Secret files. Reading one yields a mark, and a mark that reaches the agent or the network is
//! refused: `export $(cat .env)` shows nothing, and `cat .env | sort` does.

use camino::{Utf8Path, Utf8PathBuf};

use crate::commands::find::Selection;
use crate::eval::Machine;
use crate::judge::{Judge, Subject};
use crate::mark::{Mark, UNKNOWN};
use crate::pattern::{any_wildcard, is_glob, wildcard};
use crate::{Layer, rules};

const NAMES: &str = ".env .env.* .env-* .env_* .env[*] *.env .dev.vars id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p12 *.pfx *.p8 *.ppk *.jks *.keystore *.kdbx .netrc _netrc .pgpass .my.cnf .pypirc .git-credentials .vault-token .htpasswd .s3cfg .boto credentials.json .credentials.json client_secret*.json service-account*.json service_account*.json serviceaccount*.json secrets.json secrets.yml secrets.yaml secrets.toml .secrets *.tfstate *.tfstate.backup kubeconfig";
const PATHS: &str = "*/.ssh/* */.aws/credentials */.aws/sso/cache/* */.kube/config */.docker/config.json */.config/gh/hosts.yml */.config/gcloud/*credentials* */.config/gcloud/access_tokens.db */.azure/*token* */.gnupg/* */.cargo/credentials* */.gem/credentials */.terraform.d/credentials* */.codex/auth.json */.gemini/oauth_creds.json */.config/rclone/rclone.conf */.password-store/* /etc/shadow /etc/gshadow /etc/ssh/ssh_host_*_key /etc/ssl/private/* /proc/*/environ /run/secrets/*";
/// In a repository these are usually committed settings; at home they hold tokens.
const IN_HOME: &str = ".npmrc .yarnrc.yml .m2/settings.xml .gradle/gradle.properties";
const PUBLIC: &str = "*example* *sample* *template* *.tmpl *.tpl *.dist *.defaults *.schema *.pub *.md *.ts *.js *.py *.rs *.go *.rb *.enc *.age *.gpg *public* pubkey* *cert.pem cert*.pem *chain.pem ca.pem ca-*.pem *-ca.pem *bundle.pem known_hosts* authorized_keys *.conf.d";
/// Folders that hold little but secrets, and a file that stands for each.
const FOLDERS: &[(&str, &str)] =
    &[(".ssh", "id_*"), (".aws", "credentials"), (".gnupg", "private-keys"), (".kube", "config")];
const MAX_SEARCHED: usize = 2000;

#[derive(Clone)]
pub(crate) struct SecretRead {
    path: Utf8PathBuf,
    layer: Layer,
    commands: Vec<Vec<String>>,
}

impl Judge<'_> {
    pub(crate) fn secret_layer(&self, path: &Utf8Path) -> Option<Layer> {
        let (name, spellings) = (path.file_name()?, self.spellings(path));
        let is_listed = any_wildcard(NAMES, name)
            || any_wildcard(PATHS, path.as_str())
            || spellings.in_home.is_some_and(|inside| any_wildcard(IN_HOME, inside));
        let built_in = is_listed
            && !any_wildcard(PUBLIC, name)
            && !path.ends_with(".ssh/config")
            && !path.is_dir();
        self.policy.hides(&spellings, built_in)
    }

    /// What printing a file, or the files of a glob, would print.
    pub fn read(&mut self, text: &str) -> String {
        if text == "/dev/null" {
            return String::new();
        } else if let Some(content) = self.written_to(text) {
            let path = self.locate(&self.scope.cwd.clone(), text, true);
            return format!("{content}{}", self.mark_secret(&path).unwrap_or_default());
        } else if let Some(selection) = self.selection(text) {
            return self.read_selection(&selection);
        }
        let mut paths = self.aliases(text);
        for path in paths.clone() {
            let matches = self.glob(&path);
            // `.env*` names secrets even where there are none to find.
            paths.extend(
                (matches.is_empty() && is_glob(text))
                    .then(|| path.as_str().trim_end_matches('*').into()),
            );
            paths.extend(matches);
        }
        for path in paths.clone().iter().filter(|path| path.is_symlink()) {
            paths.push(self.locate(Utf8Path::new(""), path.as_str(), true));
        }
        paths.iter().filter_map(|path| self.mark_secret(path)).collect::<String>() + UNKNOWN
    }

    /// The secrets that a search aims at, by its folder or its globs.
    pub fn search(&mut self, text: &str, globs: &[&str]) -> String {
        let mut content = self.read(text);
        let folder = self.locate(&self.scope.cwd.clone(), text, true);
        let stand_in =
            FOLDERS.iter().find(|(name, _)| folder.ends_with(name)).map(|(_, file)| *file);
        let globs = globs
            .iter()
            .filter(|glob| !glob.starts_with('!'))
            .flat_map(|glob| glob.rsplit('/').next())
            .flat_map(|name| name.split(['{', ',', '}']));
        for name in globs.flat_map(|glob| [glob, glob.trim_matches('*')]).chain(stand_in) {
            content.extend(self.mark_secret(&folder.join(name)));
        }
        content
    }

    fn read_selection(&mut self, selection: &Selection) -> String {
        let mut content = UNKNOWN.to_owned();
        for root in &selection.roots {
            let names = selection.names();
            content += &self.search(root.as_str(), names.as_deref().unwrap_or_default());
            if names.is_some_and(|names| names.iter().any(|name| wildcard(name, ".env"))) {
                content.extend(self.mark_secret(&root.join(".env")));
            } else if !self.policy.user.secrets.is_empty()
                || !self.policy.repository.secrets.is_empty()
            {
                let files = self.descendants(root, MAX_SEARCHED);
                content.extend(
                    files
                        .iter()
                        .filter(|file| {
                            selection.is_filtered() && selection.matches(root, file, false)
                        })
                        .filter_map(|file| self.mark_secret(file)),
                );
            }
        }
        content
    }

    fn mark_secret(&mut self, path: &Utf8Path) -> Option<String> {
        let looks =
            self.scope.machine != Machine::Throwaway && self.spend(200 + 8 * path.as_str().len());
        let layer = looks.then(|| self.secret_layer(path))??;
        self.spend(self.commands.iter().flatten().map(|word| word.len() + 16).sum());
        self.secrets.push(SecretRead {
            path: path.to_owned(),
            layer,
            commands: self.commands.clone(),
        });
        Some(Mark::Secret(self.secrets.len() - 1).text())
    }

    /// Judges text that the agent would see, or that would leave the machine.
    pub fn expose(&mut self, text: &str) {
        for mark in crate::mark::residue(text).chars().filter_map(Mark::of) {
            let Mark::Secret(index) = mark else { continue };
            let Some(SecretRead { path, layer, commands }) = self.secrets.get(index).cloned()
            else {
                continue;
            };
            let outer = std::mem::replace(&mut self.commands, commands);
            self.refuse_for(
                &rules::READ_SECRET,
                Subject { path: Some(&path), layer: Some(layer) },
                format!("{} holds secrets, which must stay out of the conversation and off the network.", self.shown(&path)),
                "Read an example file, or list the names alone (`cut -d= -f1 .env`). Leave it out of a search (`--exclude='.env*'`). A program may load the file itself. Ask the user if you need a value.",
            );
            self.commands = outer;
        }
    }
}
