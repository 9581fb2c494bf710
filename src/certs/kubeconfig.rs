//! Reads a kubeconfig, and changes single values in it while every other byte stays.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::certificate::Chain;
use super::key::PrivateKey;
use super::{pem, yaml};
use crate::support::document;
use crate::support::secrets::is_contents;
use crate::support::url::host_of;
use crate::{Error, Result};

pub(crate) struct Kubeconfig {
    text: String,
    /// The byte order mark, which also tells the encoding.
    mark: &'static [u8],
    document: Document,
}

/// Those that decide where a client connects, and as whom.
pub(crate) const FIELDS: [&str; 26] = [
    "current-context",
    "contexts",
    "context",
    "clusters",
    "cluster",
    "users",
    "user",
    "name",
    "server",
    "tls-server-name",
    "insecure-skip-tls-verify",
    "certificate-authority",
    "certificate-authority-data",
    "client-certificate",
    "client-certificate-data",
    "client-key",
    "client-key-data",
    "token",
    "tokenFile",
    "username",
    "password",
    "as",
    "auth-provider",
    "exec",
    "command",
    "args",
];
/// Those whose text people write so that YAML takes it for a number or a Boolean.
const TEXT_FIELDS: [&str; 8] =
    ["current-context", "name", "cluster", "user", "namespace", "token", "username", "password"];
const UTF16_LE: &[u8] = &[0xff, 0xfe];
const UTF16_BE: &[u8] = &[0xfe, 0xff];
const UTF8: &[u8] = &[0xef, 0xbb, 0xbf];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Document {
    kind: Option<String>,
    #[serde(rename = "apiVersion")]
    api_version: Option<String>,
    current_context: Option<String>,
    contexts: Option<Vec<Named<Context>>>,
    clusters: Option<Vec<Named<Cluster>>>,
    users: Option<Vec<Named<User>>>,
}

#[derive(Deserialize)]
struct Named<T> {
    name: Option<String>,
    #[serde(rename = "context", alias = "cluster", alias = "user")]
    value: Option<T>,
}

#[derive(Deserialize)]
struct Context {
    cluster: Option<String>,
    user: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Cluster {
    pub(crate) server: Option<String>,
    pub(super) tls_server_name: Option<String>,
    pub(super) insecure_skip_tls_verify: Option<bool>,
    certificate_authority: Option<PathBuf>,
    certificate_authority_data: Option<Data>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct User {
    client_certificate: Option<PathBuf>,
    client_certificate_data: Option<Data>,
    client_key: Option<PathBuf>,
    client_key_data: Option<Data>,
    token: Option<IgnoredAny>,
    #[serde(rename = "tokenFile")]
    token_file: Option<PathBuf>,
    exec: Option<IgnoredAny>,
}

/// A base64 value, and its place in the text.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Data(Spanned<String>);

/// Where a kubeconfig keeps a certificate or a key.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Embedded(&'a Data),
    /// As written: a relative path starts at the kubeconfig's folder.
    File(&'a PathBuf),
}

impl Kubeconfig {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let mark = [UTF8, UTF16_LE, UTF16_BE].into_iter().find(|mark| bytes.starts_with(mark)).unwrap_or_default();
        let text = document::decode(bytes)?.into_owned();
        if text.trim().is_empty() {
            return Err(Error::failed("it is empty"));
        }
        let kubeconfig = Self { document: yaml::read(&text, "a kubeconfig")?, text, mark };
        kubeconfig.check_file_names().map(|()| kubeconfig)
    }

    pub(crate) fn current_user(&self) -> Result<&User> {
        let user = self.current_context().and_then(|context| {
            find(&self.document.users, context.user.as_deref())
                .ok_or_else(|| Error::failed("its current-context names a user that it does not define"))
        });
        user.or_else(|error| self.check_letter_case().and(Err(error)))
    }

    /// The likely cause, when a field seems to be absent.
    pub(crate) fn check_letter_case(&self) -> Result<()> {
        yaml::read(&self.text, "").map_or(Ok(()), |whole| yaml::check_letter_case(&whole, &FIELDS))
    }

    /// The cluster that client-go would connect to, or why it refuses this file.
    pub(super) fn load(&self) -> Result<&Cluster> {
        let Document { kind, api_version, contexts, clusters, users, .. } = &self.document;
        for (field, value, right) in [("kind", kind, "Config"), ("apiVersion", api_version, "v1")] {
            if value.as_deref().is_some_and(|value| !value.is_empty() && value != right) {
                return Err(Error::failed(format!("its {field} must be {right}")));
            }
        }
        if repeats_a_name(contexts) || repeats_a_name(clusters) || repeats_a_name(users) {
            return Err(Error::failed("two of its contexts, clusters or users have the same name"));
        }
        self.data().try_for_each(Data::check_strictly)?;
        check_types(&yaml::read(&self.text, "a kubeconfig")?)?;
        let user = self.current_user()?;
        let Some(cluster) = self.current_cluster().filter(|cluster| cluster.url().is_some()) else {
            let cause = match self.current_cluster() {
                Some(_) => "its cluster has no server",
                None => "its current-context names a cluster that it does not define",
            };
            return self.check_letter_case().and(Err(Error::failed(cause)));
        };
        // With no scheme, client-go speaks plain HTTP.
        let is_https = |url: &str| url.to_ascii_lowercase().starts_with("https://") && host_of(url).is_some();
        if !cluster.url().is_some_and(is_https) {
            return Err(Error::failed("its server is not an https:// URL"));
        }
        for (field, data, file) in [
            ("client-certificate", &user.client_certificate_data, &user.client_certificate),
            ("client-key", &user.client_key_data, &user.client_key),
            ("certificate-authority", &cluster.certificate_authority_data, &cluster.certificate_authority),
        ] {
            if source(data, &None).is_some() && source(&None, file).is_some() {
                return Err(Error::failed(format!("it has both {field} and {field}-data")));
            }
        }
        if cluster.insecure_skip_tls_verify == Some(true) && cluster.authority().is_some() {
            return Err(Error::failed("it has both a CA and insecure-skip-tls-verify"));
        }
        Ok(cluster)
    }

    pub(crate) fn current_cluster(&self) -> Option<&Cluster> {
        find(&self.document.clusters, self.current_context().ok()?.cluster.as_deref())
    }

    pub(crate) fn users(&self) -> impl Iterator<Item = (&str, &User)> {
        entries(&self.document.users)
    }

    /// The clusters that its contexts pair with `user`.
    pub(super) fn clusters_of(&self, user: &str) -> impl Iterator<Item = &Cluster> {
        let contexts = entries(&self.document.contexts).filter(move |(_, it)| it.user.as_deref() == Some(user));
        contexts.filter_map(|(_, context)| find(&self.document.clusters, context.cluster.as_deref()))
    }

    /// Every certificate that it embeds or refers to.
    pub(super) fn certificates(&self) -> impl Iterator<Item = Source<'_>> {
        self.users().filter_map(|(_, user)| user.certificate()).chain(self.authorities())
    }

    /// The CAs that its clusters trust.
    pub(super) fn authorities(&self) -> impl Iterator<Item = Source<'_>> {
        entries(&self.document.clusters).filter_map(|(_, cluster)| cluster.authority())
    }

    /// The file with new contents in some of its values.
    pub(crate) fn with(&self, changes: &[(&Data, Vec<u8>)]) -> Result<Vec<u8>> {
        let mut edits = Vec::new();
        for (data, contents) in changes {
            edits.push((self.place_of(data)?, pem::encode_base64(contents)));
        }
        edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
        let mut text = self.text.clone();
        edits.into_iter().for_each(|(place, value)| text.replace_range(place, &value));
        let body = match self.mark {
            UTF16_LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            UTF16_BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        };
        let bytes = [self.mark, &body].concat();
        // An anchored value would take every alias of it along.
        let expected = self.data().map(|data| match changes.iter().find(|(old, _)| std::ptr::eq(*old, data)) {
            Some((_, contents)) => pem::encode_base64(contents),
            None => data.0.value.trim().into(),
        });
        if Self::parse(&bytes)?.data().map(|data| data.0.value.trim()).ne(expected) {
            return Err(not_editable("a value in it is shared through a YAML alias"));
        }
        Ok(bytes)
    }

    /// A new kubeconfig, laid out as kubeadm's are.
    pub(super) fn compose(
        cluster: &str,
        server: &str,
        user: &str,
        ca: &Chain,
        leaf: &Chain,
        key: &PrivateKey,
    ) -> String {
        let [ca, certificate, key] = [&ca.pem(), &leaf.pem(), key.pem()].map(|pem| pem::encode_base64(pem.as_bytes()));
        let context = scalar(&format!("{user}@{cluster}"));
        let [cluster, server, user] = [cluster, server, user].map(scalar);
        format!(
            "apiVersion: v1\n\
             clusters:\n- cluster:\n    certificate-authority-data: {ca}\n    server: {server}\n  name: {cluster}\n\
             contexts:\n- context:\n    cluster: {cluster}\n    user: {user}\n  name: {context}\n\
             current-context: {context}\n\
             kind: Config\n\
             users:\n- name: {user}\n  user:\n    client-certificate-data: {certificate}\n    client-key-data: {key}\n"
        )
    }

    fn current_context(&self) -> Result<&Context> {
        let name = self.document.current_context.as_deref().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::failed("it has no current-context"))?;
        find(&self.document.contexts, Some(name))
            .ok_or_else(|| Error::failed("its current-context names a context that it does not define"))
    }

    /// File names are repeated in messages, so a key that stands in the place of one must not get that far.
    fn check_file_names(&self) -> Result<()> {
        let of_users = self
            .users()
            .flat_map(|(_, user)| [("client-certificate", &user.client_certificate), ("client-key", &user.client_key)]);
        let of_clusters = entries(&self.document.clusters)
            .map(|(_, cluster)| ("certificate-authority", &cluster.certificate_authority));
        match of_users
            .chain(of_clusters)
            .find(|(_, name)| name.as_deref().and_then(Path::to_str).is_some_and(is_contents))
        {
            Some((field, _)) => Err(Error::failed(format!(
                "{field} must name a file; a file's contents go under {field}-data, in base64"
            ))),
            None => Ok(()),
        }
    }

    fn data(&self) -> impl Iterator<Item = &Data> {
        let users = self.users().flat_map(|(_, user)| [&user.client_certificate_data, &user.client_key_data]);
        users.chain(entries(&self.document.clusters).map(|(_, cluster)| &cluster.certificate_authority_data)).flatten()
    }

    /// The value's characters, inside its quotes if it has any.
    fn place_of(&self, Data(value): &Data) -> Result<Range<usize>> {
        if value.referenced != value.defined {
            return Err(not_editable("a value in it is shared through a YAML alias"));
        }
        let locate = || {
            let span = value.defined.span();
            let start = usize::try_from(span.byte_offset()?).ok()?;
            let written = self.text.get(start..start + usize::try_from(span.byte_len()?).ok()?)?;
            match written.chars().next()? {
                quote @ ('"' | '\'') => Some(start + 1..start + 1 + written.get(1..)?.find(quote)?),
                // A block scalar's span takes in the white space that ends it.
                _ => Some(start + written.len() - written.trim_start().len()..start + written.trim_end().len()),
            }
        };
        locate().filter(|place| !place.is_empty()).ok_or_else(|| not_editable("a value in it cannot be located"))
    }
}

impl User {
    pub(crate) fn certificate(&self) -> Option<Source<'_>> {
        source(&self.client_certificate_data, &self.client_certificate)
    }

    pub(crate) fn key(&self) -> Option<Source<'_>> {
        source(&self.client_key_data, &self.client_key)
    }

    /// A token that is written out goes first.
    pub(super) fn token_file(&self) -> Option<&Path> {
        self.token_file.as_deref().filter(|name| self.token.is_none() && !name.as_os_str().is_empty())
    }

    /// It needs no certificate.
    pub(super) fn has_other_credentials(&self) -> bool {
        self.token.is_some() || self.token_file.is_some() || self.exec.is_some()
    }
}

impl Cluster {
    pub(super) fn url(&self) -> Option<&str> {
        self.server.as_deref().filter(|server| !server.is_empty())
    }

    pub(crate) fn authority(&self) -> Option<Source<'_>> {
        source(&self.certificate_authority_data, &self.certificate_authority)
    }
}

impl Data {
    pub(crate) fn decode(&self) -> Result<Vec<u8>> {
        let line = self.0.defined.line();
        pem::decode_base64(&self.0.value).ok_or_else(|| Error::failed(format!("line {line} is not valid base64")))
    }

    /// Go passes over line breaks in it, but not spaces.
    fn check_strictly(&self) -> Result<()> {
        if self.0.value.contains(|c: char| c.is_whitespace() && !"\r\n".contains(c)) {
            return Err(Error::failed(format!("the base64 on line {} has a space in it", self.0.defined.line())));
        }
        self.decode().map(drop)
    }
}

/// Our reader takes any scalar for text, and client-go does not.
fn check_types(value: &Value) -> Result<()> {
    let check_entry = |(key, inner): (&String, &Value)| match inner {
        Value::Number(_) | Value::Bool(_) if TEXT_FIELDS.contains(&key.as_str()) => {
            Err(Error::failed(format!("a value of {key} is not text; put it in quotes")))
        }
        _ if key == "preferences" && !(inner.is_object() || inner.is_null()) => {
            Err(Error::failed("its preferences must be a map"))
        }
        _ if FIELDS.contains(&key.as_str()) => check_types(inner),
        _ => Ok(()),
    };
    match value {
        Value::Array(items) => items.iter().try_for_each(check_types),
        Value::Object(entries) => entries.iter().try_for_each(check_entry),
        _ => Ok(()),
    }
}

fn repeats_a_name<T>(list: &Option<Vec<Named<T>>>) -> bool {
    let mut seen = HashSet::new();
    list.iter().flatten().any(|entry| !seen.insert(&entry.name))
}

/// With both, which client-go refuses, the embedded data counts.
fn source<'a>(data: &'a Option<Data>, file: &'a Option<PathBuf>) -> Option<Source<'a>> {
    let data = data.as_ref().filter(|data| !data.0.value.is_empty()).map(Source::Embedded);
    data.or_else(|| file.as_ref().filter(|path| !path.as_os_str().is_empty()).map(Source::File))
}

fn entries<T>(list: &Option<Vec<Named<T>>>) -> impl Iterator<Item = (&str, &T)> {
    list.iter().flatten().filter_map(|entry| Some((entry.name.as_deref().unwrap_or_default(), entry.value.as_ref()?)))
}

fn find<'a, T>(list: &'a Option<Vec<Named<T>>>, name: Option<&str>) -> Option<&'a T> {
    entries(list).find(|(own, _)| Some(*own) == name).map(|(_, value)| value)
}

/// Plain where no YAML reader could take it for anything but this text.
fn scalar(text: &str) -> String {
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
        && text.len() > "false".len()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@".contains(c));
    if plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

fn not_editable(cause: &str) -> Error {
    Error::refused(format!("it cannot be edited in place: {cause}"))
        .with_hint("rewrite it with the output of `kubectl config view --raw --kubeconfig FILE`")
}
