use std::io::{self, Write};
use std::path::Path;

use cpnet_core::{CpNet, Graph, Profile, Variables};
use pcpnet::PcpNet;

use crate::file::write_stream;
use crate::{Error, ErrorKind, Format, native, table, write_atomically, xml};

/// What a file can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// One agent's preferences.
    CpNet(CpNet),
    /// Preferences with probabilities.
    PcpNet(PcpNet),
    /// The preferences of several agents.
    Profile(Profile),
}

impl Model {
    /// `cp-net`, `pcp-net` or `profile`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::CpNet(_) => "cp-net",
            Self::PcpNet(_) => "pcp-net",
            Self::Profile(_) => "profile",
        }
    }

    /// The CP-net, if it is one.
    pub fn as_cp_net(&self) -> Option<&CpNet> {
        match self {
            Self::CpNet(model) => Some(model),
            _ => None,
        }
    }

    /// The PCP-net, if it is one.
    pub fn as_pcp_net(&self) -> Option<&PcpNet> {
        match self {
            Self::PcpNet(model) => Some(model),
            _ => None,
        }
    }

    /// The profile, if it is one.
    pub fn as_profile(&self) -> Option<&Profile> {
        match self {
            Self::Profile(model) => Some(model),
            _ => None,
        }
    }

    /// The variables.
    pub fn variables(&self) -> &Variables {
        match self {
            Self::CpNet(net) => net.variables(),
            Self::PcpNet(net) => net.variables(),
            Self::Profile(profile) => profile.variables(),
        }
    }

    /// Whether some variable outweighs another.
    pub fn has_importance(&self) -> bool {
        match self {
            Self::CpNet(net) => net.has_importance(),
            Self::PcpNet(_) => false,
            Self::Profile(profile) => profile.has_importance(),
        }
    }

    /// The dependency graph, which for a profile is the union of the agents'.
    pub fn graph(&self) -> &Graph {
        match self {
            Self::CpNet(net) => net.graph(),
            Self::PcpNet(net) => net.graph(),
            Self::Profile(profile) => profile.graph(),
        }
    }
}

impl From<CpNet> for Model {
    fn from(model: CpNet) -> Self {
        Self::CpNet(model)
    }
}

impl From<PcpNet> for Model {
    fn from(model: PcpNet) -> Self {
        Self::PcpNet(model)
    }
}

impl From<Profile> for Model {
    fn from(model: Profile) -> Self {
        Self::Profile(model)
    }
}

/// Saves a model atomically, in the format that the path names. A format that would lose some of
/// it is refused.
pub fn write(path: impl AsRef<Path>, model: &Model) -> Result<(), Error> {
    write_as(&path, Format::of(&path)?, model)
}

/// As [`write()`], in this format whatever the path.
pub fn write_as(path: impl AsRef<Path>, format: Format, model: &Model) -> Result<(), Error> {
    write_atomically(path, |out| emit(out, format, model))
}

/// As [`write()`], to any writer. After an error it may hold the start of the model.
pub fn write_to(out: &mut dyn Write, format: Format, model: &Model) -> Result<(), Error> {
    write_stream(out, |out| emit(out, format, model))
}

fn emit(out: &mut dyn Write, format: Format, model: &Model) -> io::Result<()> {
    let kind = match (format, model) {
        _ if model.variables().is_empty() => {
            return Err(ErrorKind::Invalid
                .because("the model has no variables")
                .into());
        }
        (Format::Csv | Format::Tsv, _) => return table::write(out, format, model),
        (Format::Ron | Format::Json, _) => return native::write(out, format, model),
        (Format::Xml, Model::CpNet(net)) => return xml::write(out, net),
        (Format::XmlNetwork, Model::CpNet(net)) => return xml::write_network(out, net),
        (Format::Xml | Format::XmlNetwork, _) => ErrorKind::Lossy,
        _ => ErrorKind::Format,
    };
    let cause = format!(
        "a {} cannot be saved in this format; use .ron, .json, .csv or .tsv",
        model.kind()
    );
    Err(kind.because(cause).into())
}
