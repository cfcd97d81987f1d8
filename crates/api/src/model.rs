//! Reading, holding and writing a model.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use cpnet_core::prose::{counted, list};
use cpnet_core::{Budget, CpNet, Fraction, Profile, Variables};
use cpnet_dominance::Solver;
use cpnet_formats::{Document, Format, Model as Preferences, Source};
use pcpnet::PcpNet;
use serde::Serialize;

use crate::constraints::Restriction;
use crate::{Error, ErrorKind, Response, Result};

/// A CP-net, a PCP-net or a profile, ready for requests.
///
/// Clones are cheap and share it, along with the forms into which requests compile it.
#[derive(Clone)]
pub struct Model(Arc<Shared>, pub(crate) Arc<Restriction>);

struct Shared {
    document: Arc<Document>,
    solved: OnceLock<Solved>,
    /// The name of its first source, for messages.
    file: String,
    /// The names of all its sources, without folders and extensions.
    title: String,
    is_of_several: bool,
    /// A CP-net as a group of one.
    alone: OnceLock<Profile>,
}

type MaybeSolver<'a> = Option<Solver<'a>>;

self_cell::self_cell!(
    struct Solved {
        owner: Arc<Document>,
        #[covariant]
        dependent: MaybeSolver,
    }
);

/// What a model is. It prints as `a profile of 5 agents over 4 variables`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// `cp-net`, `pcp-net` or `profile`.
    pub kind: &'static str,
    /// The number of variables.
    pub variables: usize,
    /// The number of a profile's agents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<usize>,
}

impl Model {
    /// Reads a file, or a folder of nets as a profile.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read([Source::file(path.as_ref())])
    }

    /// Reads text or bytes, in the format that the extension of `name` chooses.
    pub fn parse(name: &str, contents: impl AsRef<[u8]>) -> Result<Self> {
        Self::read([Source::new(name, contents.as_ref())])
    }

    /// Reads one source, or several as a profile in which each net is an agent.
    pub fn read<'a>(sources: impl IntoIterator<Item = Source<'a>>) -> Result<Self> {
        Self::read_by(sources, |sources| Ok(cpnet_formats::read_from(sources)?))
    }

    pub(crate) fn read_by<'a>(
        sources: impl IntoIterator<Item = Source<'a>>,
        read: impl FnOnce(Vec<Source<'a>>) -> Result<Document>,
    ) -> Result<Self> {
        let sources: Vec<Source> = sources.into_iter().map(Source::keeping_doubts).collect();
        let names = sources.iter().map(Source::name);
        let file = names.clone().next().map(|name| name.display().to_string());
        let title = list(names.map(|name| name.file_stem().unwrap_or(name.as_os_str()).display()));
        let is_of_several = sources.len() > 1;
        let document = read(sources)?;
        Ok(Self::new(
            document,
            file.unwrap_or_default(),
            title,
            is_of_several,
        ))
    }

    fn new(document: Document, file: String, title: String, is_of_several: bool) -> Self {
        let restriction = Restriction::none(document.model.variables());
        Self(
            Arc::new(Shared {
                document: Arc::new(document),
                solved: OnceLock::new(),
                file,
                title,
                is_of_several,
                alone: OnceLock::new(),
            }),
            restriction.into(),
        )
    }

    /// Saves it atomically, in the format that the path names. A format that would lose some of it
    /// is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.refuse_doubts()?;
        Ok(cpnet_formats::write(path, self.preferences())?)
    }

    /// As [`save`](Self::save), to any writer.
    pub fn write(&self, out: &mut dyn Write, format: Format) -> Result<()> {
        self.refuse_doubts()?;
        Ok(cpnet_formats::write_to(out, format, self.preferences())?)
    }

    /// What was passed over in reading it.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        (self.document().notes.iter().chain(&self.1.notes)).map(ToString::to_string)
    }

    /// What it is.
    pub fn summary(&self) -> Summary {
        let preferences = self.preferences();
        Summary {
            kind: preferences.kind(),
            variables: preferences.variables().len(),
            agents: (preferences.as_profile()).map(|profile| profile.agents().len()),
        }
    }

    /// The variables.
    pub fn variables(&self) -> &Variables {
        self.preferences().variables()
    }

    /// The net or profile, for the crates underneath.
    pub fn preferences(&self) -> &Preferences {
        &self.document().model
    }

    /// It with all that its sources said, for reading other files about it.
    pub fn document(&self) -> &Document {
        &self.0.document
    }

    /// The name of the source that it was read from, or of the first. It is empty if there is none.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// What to call it. Several sources are named after their agents, so `anonymous` hides those.
    pub(crate) fn title(&self, anonymous: bool) -> &str {
        let names_agents = self.0.is_of_several || self.preferences().as_cp_net().is_some();
        match &*self.0.title {
            "" | "-" => "Decision",
            _ if anonymous && names_agents => "Decision",
            title => title,
        }
    }

    /// The solver of a CP-net, which is compiled once.
    pub(crate) fn solver(&self, budget: Budget) -> Option<Solver<'_>> {
        let Shared {
            document, solved, ..
        } = &*self.0;
        let compile = || {
            Solved::new(document.clone(), |own| {
                own.model.as_cp_net().map(Solver::new)
            })
        };
        let solver = solved.get_or_init(compile).borrow_dependent();
        solver.clone().map(|solver| solver.with_budget(budget))
    }

    /// The agents. A single net is a group of one, named after its file.
    pub(crate) fn group(&self) -> Result<&Profile> {
        match self.preferences() {
            Preferences::Profile(profile) => self.refuse_doubts().map(|()| profile),
            Preferences::CpNet(net) => Ok(self.0.alone.get_or_init(|| {
                let mut group = Profile::builder(net.variables().clone());
                let name = Some(&*self.0.title).filter(|title| !title.is_empty());
                let added = group.add(name.unwrap_or("a0"), Fraction::ONE, net);
                added
                    .and_then(|_| group.build())
                    .expect("one net makes a profile")
            })),
            Preferences::PcpNet(_) => {
                Err(self.is_not("which has no agents; `cpnet best` finds its best outcome"))
            }
        }
    }

    /// The error for a request that needs another kind of model, where `advice` follows a comma.
    pub(crate) fn is_not(&self, advice: &str) -> Error {
        let message = format!("it holds {}, {advice}", self.summary());
        self.blame(Error::new(ErrorKind::Inapplicable, message))
    }

    /// An error as one about this model's file.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(self.file())
    }
}

impl From<Preferences> for Model {
    fn from(preferences: Preferences) -> Self {
        Self::new(preferences.into(), String::new(), String::new(), false)
    }
}

impl From<CpNet> for Model {
    fn from(net: CpNet) -> Self {
        Preferences::from(net).into()
    }
}

impl From<PcpNet> for Model {
    fn from(net: PcpNet) -> Self {
        Preferences::from(net).into()
    }
}

impl From<Profile> for Model {
    fn from(profile: Profile) -> Self {
        Preferences::from(profile).into()
    }
}

/// Where a model was read from makes no difference.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|model| model.constraints().list().iter());
        self.preferences() == other.preferences()
            && own.map(|c| &c.rule).eq(others.map(|c| &c.rule))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.preferences().fmt(f)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.agents {
            Some(agents) => write!(f, "a profile of {}", counted(agents, "agent")),
            None if self.kind == "pcp-net" => f.write_str("a PCP-net"),
            None => f.write_str("a CP-net"),
        }?;
        write!(f, " over {}", counted(self.variables, "variable"))
    }
}

impl Response for Summary {}
