//! Yes or no, in one CP-net.

use std::fmt;

use cpnet_core::prose::counted;
use cpnet_core::{Assignment, Outcome, Pair, Variables};
use cpnet_dominance::{Answer, Solver};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Answers, Dominance, DominatesRequest, Method};
use crate::Result;
use crate::response::owning;

/// Whether a net entails that one outcome is preferred to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entailment {
    /// The answer.
    pub answer: Verdict,
    /// [`Method::MostProbable`], where the net is a PCP-net's most probable one.
    pub method: Option<Method>,
    /// With an explanation of a yes, the steps that improve the worse outcome into the better.
    pub flips: Option<Vec<Step>>,
    /// Why the answer is unknown; or with an explanation, why it is no.
    pub reason: Option<String>,
    /// Where the fewest steps were asked for, whether these are proven to be the fewest.
    pub shortest: Option<bool>,
    /// The answer to the reverse query, if it was asked for.
    pub reverse: Option<Verdict>,
    is_of_equals: bool,
}

/// An answer without its evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is preferred.
    Yes,
    /// It is not.
    No,
    /// The budget ran out. This is not a no.
    Unknown,
}

/// One improving flip.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The variable that improves.
    pub variable: String,
    /// Its value before.
    #[serde(skip)]
    pub from: String,
    /// Its value after.
    pub to: String,
    /// The new values of variables that it outweighs, which change in the same step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub also: Option<Assignment>,
    /// The statements that allow it. In JSON they are in a list beside the flips.
    #[serde(skip)]
    pub statements: Vec<Citation>,
}

/// A statement that an explanation rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Citation {
    /// Its line, counted from 1, if it was read from a file.
    pub line: Option<u32>,
    /// What it says.
    pub text: String,
}

pub(super) fn answers<'a>(
    solver: Solver<'a>,
    pairs: &'a [Pair],
    request: DominatesRequest,
) -> Answers<'a> {
    if let [pair] = pairs {
        return Box::new(std::iter::once(
            answer(&solver, pair, &request).map(Dominance::Entailment),
        ));
    }
    let reversed = (pairs.iter().filter(|_| request.reverse)).map(|pair| Pair {
        better: pair.worse.clone(),
        worse: pair.better.clone(),
    });
    owning!(Batch((Solver<'a>, &'a [Pair], Vec<Pair>)) -> Result<Entailment>);
    let mut batch = Batch::new(
        (solver, pairs, reversed.collect()),
        |(solver, pairs, reversed)| {
            let explain = |(answer, pair)| explained(solver, pair, answer);
            let found: Dependent = match request {
                DominatesRequest { shortest: true, .. } => Box::new(
                    solver
                        .all_shortest(pairs)
                        .zip(*pairs)
                        .map(move |(found, pair)| {
                            let found = found?;
                            Ok(explain((found.answer, pair)).with_shortest(found.proven))
                        }),
                ),
                DominatesRequest { explain: true, .. } => Box::new(
                    solver
                        .answers(pairs)
                        .zip(*pairs)
                        .map(move |(answer, pair)| Ok(explain((answer?, pair)))),
                ),
                _ => Box::new(
                    solver
                        .verdicts(pairs)
                        .zip(*pairs)
                        .map(|(verdict, pair)| Ok(Entailment::bare(verdict?, pair))),
                ),
            };
            let mut reverses = solver.verdicts(reversed);
            Box::new(found.map(move |found| Ok(found?.with_reverse(reverses.next().transpose()?))))
        },
    );
    let next =
        move || batch.with_dependent_mut(|_, found| Some(found.next()?.map(Dominance::Entailment)));
    Box::new(std::iter::from_fn(next))
}

/// One query, which is not worth another thread.
pub(super) fn answer(
    solver: &Solver,
    pair: &Pair,
    request: &DominatesRequest,
) -> Result<Entailment> {
    let Pair { better, worse } = pair;
    let found = if request.shortest {
        let found = solver.shortest(better, worse)?;
        explained(solver, pair, found.answer).with_shortest(found.proven)
    } else if request.explain {
        explained(solver, pair, solver.answer(better, worse)?)
    } else {
        Entailment::bare(solver.verdict(better, worse)?, pair)
    };
    Ok(found.with_reverse(
        request
            .reverse
            .then(|| solver.verdict(worse, better))
            .transpose()?,
    ))
}

fn explained(solver: &Solver, pair: &Pair, answer: Answer) -> Entailment {
    let net = solver.net();
    Entailment::explained(net.variables(), pair, answer, |at, step| {
        let cite = |cited: cpnet_core::Cited| Citation {
            line: cited.line,
            text: cited.statement.describe(net.variables()),
        };
        net.support(at, step).into_iter().map(cite).collect()
    })
}

impl Entailment {
    pub(super) fn bare(verdict: cpnet_dominance::Verdict, pair: &Pair) -> Self {
        Self {
            answer: verdict.into(),
            method: None,
            flips: None,
            reason: match verdict {
                cpnet_dominance::Verdict::Unknown(cause) => Some(cause.to_string()),
                _ => None,
            },
            shortest: None,
            reverse: None,
            is_of_equals: pair.better == pair.worse,
        }
    }

    /// `cite` gives what allows a flip from an outcome.
    pub(super) fn explained(
        variables: &Variables,
        pair: &Pair,
        answer: Answer,
        cite: impl Fn(&Outcome, &cpnet_core::Step) -> Vec<Citation>,
    ) -> Self {
        let mut found = Self::bare(answer.verdict(), pair);
        let mut at = pair.worse.clone();
        let step = |step: cpnet_core::Step| {
            let (flip, statements) = (step.flip, cite(&at, &step));
            let name = |value| variables.value_name(flip.var, value).to_owned();
            let from = name(at[flip.var]);
            step.apply(&mut at);
            Step {
                variable: variables.name(flip.var).to_owned(),
                from,
                to: name(flip.to),
                also: (!step.also.is_empty()).then(|| variables.named(step.also)),
                statements,
            }
        };
        match answer {
            Answer::Yes(flips) => found.flips = Some(flips.into_iter().map(step).collect()),
            Answer::No(reason) => found.reason = Some(reason.describe(variables)),
            _ => {}
        }
        found
    }

    fn with_shortest(self, proven: bool) -> Self {
        let shortest = self.flips.is_some().then_some(proven);
        Self { shortest, ..self }
    }

    pub(super) fn with_reverse(self, reverse: Option<cpnet_dominance::Verdict>) -> Self {
        let reverse = reverse.map(Verdict::from);
        Self { reverse, ..self }
    }

    fn both_ways(&self) -> Option<&'static str> {
        Some(match (self.answer, self.reverse?) {
            _ if self.is_of_equals => {
                "The outcomes are equal, so the reverse does not hold either."
            }
            (Verdict::Yes, Verdict::Yes) => "The reverse holds too, so the net is inconsistent.",
            (_, Verdict::Yes) => "The reverse holds: the second outcome is preferred to the first.",
            (Verdict::No, Verdict::No) => {
                "The reverse does not hold either: the outcomes are incomparable."
            }
            (_, Verdict::No) => "The reverse does not hold.",
            (_, Verdict::Unknown) => "Whether the reverse holds is unknown.",
        })
    }
}

impl From<cpnet_dominance::Verdict> for Verdict {
    fn from(verdict: cpnet_dominance::Verdict) -> Self {
        match verdict {
            cpnet_dominance::Verdict::Yes => Self::Yes,
            cpnet_dominance::Verdict::No => Self::No,
            cpnet_dominance::Verdict::Unknown(_) => Self::Unknown,
        }
    }
}

impl Serialize for Entailment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("answer", &self.answer)?;
        if let Some(method) = &self.method {
            map.serialize_entry("method", method)?;
        }
        if let Some(flips) = &self.flips {
            map.serialize_entry("flips", flips)?;
            map.serialize_entry(
                "statements",
                &Vec::from_iter(flips.iter().map(|step| &step.statements)),
            )?;
        }
        if let Some(reason) = &self.reason {
            map.serialize_entry("reason", reason)?;
        }
        if let Some(shortest) = &self.shortest {
            map.serialize_entry("shortest", shortest)?;
        }
        if let Some(reverse) = &self.reverse {
            map.serialize_entry("reverse", reverse)?;
        }
        map.end()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        })
    }
}

impl fmt::Display for Entailment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.answer.fmt(f)?;
        self.reason
            .iter()
            .try_for_each(|reason| write!(f, ": {reason}"))?;
        if let Some(flips) = &self.flips {
            let fewest = match self.shortest {
                Some(true) => ", and no fewer will do",
                Some(false) => ", though fewer may do",
                None => "",
            };
            let count = counted(flips.len(), "improving flip");
            write!(
                f,
                "\n  From the second outcome to the first, in {count}{fewest}:"
            )?;
            (1..)
                .zip(flips)
                .try_for_each(|(number, step)| write!(f, "\n  {number}. {step}"))?;
        }
        self.both_ways()
            .iter()
            .try_for_each(|sentence| write!(f, "\n{sentence}"))
    }
}

/// `wine: white → red  (line 4: red > white when main=meat)`.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} → {}", self.variable, self.from, self.to)?;
        self.also
            .iter()
            .try_for_each(|also| write!(f, ", even with {also}"))?;
        let cite = |Citation { line, text }: &Citation| {
            line.map_or(text.clone(), |line| format!("line {line}: {text}"))
        };
        write!(
            f,
            "  ({})",
            Vec::from_iter(self.statements.iter().map(cite)).join("; ")
        )
    }
}
