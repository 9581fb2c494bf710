//! What `daytwo config` reads and writes.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::nodes::connection::ssh::SshSettings;
use crate::support::{duration, text};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub(crate) cert_dir: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) etcd_backup_dir: Option<PathBuf>,
    pub(crate) ha_space: Option<String>,
    pub(crate) mgmt_space: Option<String>,
    pub(crate) spaces: BTreeMap<String, Vec<IpNet>>,
    #[serde(skip_serializing_if = "SshSettings::is_unset")]
    pub(crate) ssh: SshSettings,
    /// Text, so that a bad value written by hand costs a warning and not the whole file.
    pub(crate) status_interval: Option<String>,
}

impl Settings {
    pub(crate) fn get(&self, key: &Key) -> Option<String> {
        match key {
            Key::CertDir => self.cert_dir.as_ref().map(|path| path.display().to_string()),
            Key::EtcdBackupDir => self.etcd_backup_dir.as_ref().map(|path| path.display().to_string()),
            Key::HaSpace => self.ha_space.clone(),
            Key::MgmtSpace => self.mgmt_space.clone(),
            Key::Space(name) => self.spaces.get(name).map(|networks| text::list(networks).replace(' ', "")),
            Key::SshBy => self.ssh.by.map(|by| by.to_string()),
            Key::SshCommand => self.ssh.command.as_ref().map(ToString::to_string),
            Key::SshUser => self.ssh.user.as_ref().map(ToString::to_string),
            Key::StatusInterval => self.status_interval.clone(),
        }
    }

    /// Every key that has a value.
    pub(crate) fn entries(&self) -> BTreeMap<String, String> {
        [
            Key::CertDir,
            Key::EtcdBackupDir,
            Key::HaSpace,
            Key::MgmtSpace,
            Key::SshBy,
            Key::SshCommand,
            Key::SshUser,
            Key::StatusInterval,
        ]
        .into_iter()
        .chain(self.spaces.keys().cloned().map(Key::Space))
        .filter_map(|key| Some((key.to_string(), self.get(&key)?)))
        .collect()
    }

    pub(crate) fn set(&mut self, key: &Key, value: &str) -> Result<()> {
        if value.trim().is_empty() {
            return Err(Error::usage(format!("{key} needs a value"))
                .with_hint(format!("to clear it, run `daytwo config unset {key}`")));
        }
        match key {
            Key::CertDir => self.cert_dir = Some(value.into()),
            Key::EtcdBackupDir => self.etcd_backup_dir = Some(value.into()),
            Key::HaSpace => self.ha_space = Some(space_name(value)?),
            Key::MgmtSpace => self.mgmt_space = Some(space_name(value)?),
            Key::Space(name) => drop(self.spaces.insert(name.clone(), networks(value)?)),
            Key::SshBy => self.ssh.by = Some(value.parse()?),
            Key::SshCommand => self.ssh.command = Some(value.parse()?),
            Key::SshUser => self.ssh.user = Some(value.parse()?),
            Key::StatusInterval => self.status_interval = Some(duration::exact(parse_interval(value)?)),
        }
        Ok(())
    }

    pub(crate) fn unset(&mut self, key: &Key) {
        match key {
            Key::CertDir => self.cert_dir = None,
            Key::EtcdBackupDir => self.etcd_backup_dir = None,
            Key::HaSpace => self.ha_space = None,
            Key::MgmtSpace => self.mgmt_space = None,
            Key::Space(name) => drop(self.spaces.remove(name)),
            Key::SshBy => self.ssh.by = None,
            Key::SshCommand => self.ssh.command = None,
            Key::SshUser => self.ssh.user = None,
            Key::StatusInterval => self.status_interval = None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    CertDir,
    EtcdBackupDir,
    HaSpace,
    MgmtSpace,
    Space(String),
    SshBy,
    SshCommand,
    SshUser,
    StatusInterval,
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match (text, text.strip_prefix("space.")) {
            ("cert-dir", _) => Self::CertDir,
            ("etcd-backup-dir", _) => Self::EtcdBackupDir,
            ("ha-space", _) => Self::HaSpace,
            ("mgmt-space", _) => Self::MgmtSpace,
            ("ssh-by", _) => Self::SshBy,
            ("ssh-command", _) => Self::SshCommand,
            ("ssh-user", _) => Self::SshUser,
            ("status-interval", _) => Self::StatusInterval,
            (_, Some(name)) => Self::Space(space_name(name)?),
            _ => {
                return Err(Error::usage(
                    "the settings are cert-dir, etcd-backup-dir, ha-space, mgmt-space, space.NAME, ssh-by, \
                     ssh-command, ssh-user and status-interval",
                ));
            }
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CertDir => f.write_str("cert-dir"),
            Self::EtcdBackupDir => f.write_str("etcd-backup-dir"),
            Self::HaSpace => f.write_str("ha-space"),
            Self::MgmtSpace => f.write_str("mgmt-space"),
            Self::Space(name) => write!(f, "space.{name}"),
            Self::SshBy => f.write_str("ssh-by"),
            Self::SshCommand => f.write_str("ssh-command"),
            Self::SshUser => f.write_str("ssh-user"),
            Self::StatusInterval => f.write_str("status-interval"),
        }
    }
}

/// The time between two checks. Zero would be a busy loop.
pub(crate) fn parse_interval(text: &str) -> Result<Duration> {
    Some(duration::parse(text)?)
        .filter(|interval| !interval.is_zero())
        .ok_or_else(|| Error::usage("the interval must be longer than zero"))
}

fn space_name(name: &str) -> Result<String> {
    if crate::nodes::machine::is_space_name(name) {
        return Ok(name.into());
    }
    Err(Error::usage(format!(
        "{name:?} is not a space name: use lower-case letters and digits, joined by single hyphens"
    )))
}

fn networks(value: &str) -> Result<Vec<IpNet>> {
    let network = |item: &str| {
        let item = item.trim();
        item.parse().map_err(|cause: ipnet::AddrParseError| {
            Error::usage(format!("{item:?} is not a network like 10.0.0.0/24 or fd00::/64")).caused_by(cause)
        })
    };
    value.split(',').map(network).collect()
}
