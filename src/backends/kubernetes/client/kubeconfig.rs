//! From kubeconfig files to a client's settings. The library's own loader reads files without a limit,
//! and its errors quote them, keys included.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::config::{Context, Kubeconfig, KubeconfigError};
use serde::de::IgnoredAny;

use super::plugin;
use crate::certs::kubeconfig::FIELDS;
use crate::support::document;
use crate::support::environment::Environment;
use crate::support::files::{self, MIB};
use crate::support::text::{list, path_flag};
use crate::{Error, Result};

const MAX_FILE: u64 = 4 * MIB;

/// The files that kubectl would read, or failing those kubeadm's `admin.conf` beside `cert_dir`.
pub(crate) fn find(environment: &Environment, cert_dir: &Path) -> Result<Vec<PathBuf>> {
    let (candidates, wanted): (Vec<_>, _) = match environment.path("KUBECONFIG") {
        Some(paths) => (std::env::split_paths(&paths).collect(), usize::MAX),
        None => {
            let own = environment.path("HOME").map(|home| home.join(".kube/config"));
            (own.into_iter().chain([files::parent(cert_dir).join("admin.conf")]).collect(), 1)
        }
    };
    let present = candidates.iter().filter(|path| path.exists()).take(wanted);
    let present: Vec<_> = present.map(|path| files::absolute(path)).collect::<Result<_>>()?;
    if present.is_empty() {
        let tried = list(candidates.iter().map(|path| path.display()));
        return Err(Error::failed(format!("there is no kubeconfig at {tried}"))
            .with_hint("name one with `daytwo connect kubernetes --kubeconfig FILE`"));
    }
    Ok(present)
}

/// The context's name, and its settings with every file read and any plugin run.
pub(super) fn load(paths: &[PathBuf], context: Option<&str>) -> Result<(String, kube::Config)> {
    let files = list(paths.iter().map(|path| path.display()));
    let mut merged = Kubeconfig::default();
    for path in paths {
        merged =
            read(path)?.into_iter().try_fold(merged, Kubeconfig::merge).map_err(|cause| unusable(&files, cause))?;
    }
    let name = choose_context(&merged, context, &files)?;
    merged.current_context = Some(name.clone());
    check_names(&merged, &name)
        .and_then(|()| embed_files(&mut merged, &name))
        .map_err(|error| error.about(format_args!("context {name} in {files}")))?;
    let has_proxy = names_a_proxy(&merged, &name);
    let mut config = kube::Config::try_from(merged).map_err(|cause| unusable(&files, cause))?;
    // The library would take one from the environment, which must not redirect a command.
    config.proxy_url = config.proxy_url.filter(|_| has_proxy);
    plugin::sign_in(&mut config.auth_info)?;
    Ok((name, config))
}

fn read(path: &Path) -> Result<Vec<Kubeconfig>> {
    let bytes = read_file(path)?;
    let text = document::decode(&bytes).map_err(|error| error.about(path.display()))?;
    warn_of_miscased_keys(&text, path);
    let mut documents: Vec<Kubeconfig> = serde_saphyr::from_multiple_with_options(&text, document::yaml_options())
        .map_err(|cause| not_a_kubeconfig(&text, path, &cause))?;
    documents.iter_mut().for_each(|document| anchor_paths(document, files::parent(path)));
    Ok(documents)
}

/// An error in the syntax is safe to show. One about a value would quote it, and it may be a token.
fn not_a_kubeconfig(text: &str, path: &Path, cause: &serde_saphyr::Error) -> Error {
    let place = cause.location().map(|place| format!(" (line {})", place.line())).unwrap_or_default();
    let why = match (document::all_from_large_yaml::<IgnoredAny>(text), cause) {
        (Err(syntax), _) => format!(": {syntax}"),
        (_, serde_saphyr::Error::SerdeMissingField { field, .. }) => format!("{place}: the key {field} is missing"),
        _ => format!("{place}: a value is empty, or of the wrong type"),
    };
    Error::failed(format!("{} is not a kubeconfig{why}", path.display()))
        .with_hint(format!("fix it, and check it with `kubectl config view{}`", path_flag("--kubeconfig", path)))
}

fn warn_of_miscased_keys(text: &str, path: &Path) {
    let documents = document::all_from_large_yaml(text).unwrap_or_default();
    for (key, right) in documents.iter().flat_map(|whole| document::miscased_keys(whole, &FIELDS)) {
        tracing::warn!("{}: the key {key} is ignored, as it is by kubectl; write {right}", path.display());
    }
}

/// A relative path is relative to the file that holds it, which merging forgets.
fn anchor_paths(document: &mut Kubeconfig, directory: &Path) {
    let clusters = document.clusters.iter_mut().filter_map(|named| named.cluster.as_mut());
    let mut paths: Vec<_> = clusters.filter_map(|cluster| cluster.certificate_authority.as_mut()).collect();
    for user in document.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        paths.extend([&mut user.client_certificate, &mut user.client_key, &mut user.token_file].into_iter().flatten());
        paths.extend(user.exec.as_mut().and_then(|exec| exec.command.as_mut()).filter(|command| command.contains('/')));
    }
    for path in paths.into_iter().filter(|path| !path.is_empty()) {
        *path = directory.join(&*path).to_string_lossy().into_owned();
    }
}

fn choose_context(merged: &Kubeconfig, asked: Option<&str>, files: &str) -> Result<String> {
    let names = || merged.contexts.iter().map(|named| named.name.as_str());
    let hint = match names().next() {
        Some(_) => format!("give `connect kubernetes` one of these with --context: {}", list(names())),
        None => "name another file with `daytwo connect kubernetes --kubeconfig FILE`".into(),
    };
    match asked.or(merged.current_context.as_deref().filter(|name| !name.is_empty())) {
        Some(name) if names().any(|known| known == name) => Ok(name.into()),
        Some(name) => Err(Error::not_found(format!("there is no context {name} in {files}")).with_hint(hint)),
        None => Err(Error::failed(format!("there is no current context in {files}")).with_hint(hint)),
    }
}

/// Names match only in the same letter case. As with kubectl, a user that is not there means no credentials.
fn check_names(merged: &Kubeconfig, context: &str) -> Result<()> {
    let named = merged.contexts.iter().find(|named| named.name == context);
    let Some(Context { cluster, user, .. }) = named.and_then(|named| named.context.as_ref()) else { return Ok(()) };
    let is_absent = |user: &&String| !user.is_empty() && merged.auth_infos.iter().all(|named| named.name != **user);
    if let Some(user) = user.as_ref().filter(is_absent) {
        tracing::warn!("context {context} names the user {user}, who is not under `users`, so it has no credentials");
    }
    if merged.clusters.iter().all(|named| named.name != *cluster) {
        let known = list(merged.clusters.iter().map(|named| &named.name));
        return Err(Error::failed(format!("its cluster {cluster} is not under `clusters`, which has [{known}]"))
            .with_hint("write the name the same way in both places"));
    }
    Ok(())
}

fn names_a_proxy(merged: &Kubeconfig, context: &str) -> bool {
    let proxy_url = || {
        let context = merged.contexts.iter().find(|named| named.name == context)?.context.as_ref()?;
        merged.clusters.iter().find(|named| named.name == context.cluster)?.cluster.as_ref()?.proxy_url.as_ref()
    };
    proxy_url().is_some_and(|url| !url.is_empty())
}

fn embed_files(merged: &mut Kubeconfig, context: &str) -> Result<()> {
    let named = merged.contexts.iter().find(|named| named.name == context);
    let Some(context) = named.and_then(|named| named.context.as_ref()) else { return Ok(()) };
    let named = merged.clusters.iter_mut().find(|named| named.name == context.cluster);
    if let Some(cluster) = named.and_then(|named| named.cluster.as_mut()) {
        // Messages show the server.
        if cluster.server.as_ref().is_some_and(|server| server.contains('@')) {
            return Err(Error::failed("its server's URL holds credentials").with_hint("move them to the user's entry"));
        }
        cluster.server =
            cluster.server.take().map(|url| if url.contains("://") { url } else { format!("https://{url}") });
        cluster.certificate_authority_data =
            embedded(cluster.certificate_authority_data.take(), cluster.certificate_authority.take())?;
    }
    let named = merged.auth_infos.iter_mut().find(|named| Some(&named.name) == context.user.as_ref());
    if let Some(user) = named.and_then(|named| named.auth_info.as_mut()) {
        if user.auth_provider.as_ref().is_some_and(|provider| provider.name != "oidc") {
            return Err(Error::failed("its auth-provider is no longer supported by Kubernetes")
                .with_hint("use the provider's exec plugin"));
        }
        user.client_certificate_data = embedded(user.client_certificate_data.take(), user.client_certificate.take())?;
        if user.client_key_data.is_none() {
            user.client_key_data = embedded(None, user.client_key.take())?.map(Into::into);
        }
        if let Some(path) = user.token_file.take().filter(|path| !path.is_empty()) {
            user.token = Some(String::from_utf8_lossy(&read_file(path.as_ref())?).trim().into());
        }
    }
    Ok(())
}

fn embedded(data: Option<String>, path: Option<String>) -> Result<Option<String>> {
    match (data.filter(|data| !data.is_empty()), path.filter(|path| !path.is_empty())) {
        (None, Some(path)) => Ok(Some(STANDARD.encode(read_file(path.as_ref())?))),
        (data, _) => Ok(data),
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    files::read(path, MAX_FILE).map_err(|cause| Error::io("read", path, cause))
}

/// The cause is not kept: the errors beneath it may quote the file.
fn unusable(files: &str, cause: KubeconfigError) -> Error {
    Error::failed(format!("cannot use {files}: {cause}"))
}
