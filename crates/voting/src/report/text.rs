//! A vote as text for a terminal.

use std::fmt;

use cpnet_core::Fraction;
use cpnet_core::prose::{amount, columns, list, percent};

use super::blocks::{Told, given};
use super::{Count, Rival, Spent, Vote};
use crate::{Block, HeadToHead};

/// The length of a bar that stands for all of the weight.
const BAR: f64 = 24.0;

/// The most members whose circles, and the most constraints, that are shown.
const SHOWN: usize = 10;

/// The decision and the count behind it, or the other rules where they were compared.
impl fmt::Display for Vote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(conflict) = &self.conflict {
            write!(f, "{}\n{conflict}\n\n", conflict.heading())?;
        }
        let (decision, rule) = (&self.decision, self.decision.rule);
        write!(
            f,
            "Decision: {}{}\nRule:     {rule} ({})\nVoters:   {}",
            self.listed_as().map(|name| name + ": ").unwrap_or_default(),
            self.outcome()
                .map_or("none".to_owned(), ToString::to_string),
            rule.description(),
            self.turnout()
        )?;
        let mut paragraph = |text: String| match text.is_empty() {
            true => Ok(()),
            false => write!(f, "\n\n{text}"),
        };
        let indented = |text: String, line: String| text + "\n  " + &line;
        if let Some(sentence) = self.tie() {
            paragraph(
                decision
                    .rivals
                    .iter()
                    .map(ToString::to_string)
                    .fold(sentence, indented),
            )?;
        }
        let fit = decision.fit.iter().map(ToString::to_string);
        paragraph(Vec::from_iter(self.remarks(true).into_iter().chain(fit)).join("\n"))?;
        let sums = decision
            .constraints
            .iter()
            .flat_map(|own| &own.sums)
            .map(Spent::describe);
        let forgone = self
            .forgone()
            .map(|(sentence, causes)| causes.iter().take(SHOWN).cloned().fold(sentence, indented));
        paragraph(Vec::from_iter(sums.chain(forgone)).join("\n"))?;
        // Beside the other rules, only the blocks that the remarks point to are shown.
        let is_shown =
            |block: &&Block| self.rules.is_empty() || block.losses > 0 || block.tie.is_some();
        for block in decision.blocks.iter().filter(is_shown) {
            paragraph(self.block(block))?;
        }
        if let Some(sentence) = self.inconsistency() {
            let circles = decision.inconsistent.iter().map(|member| member.describe());
            let more = decision
                .inconsistent
                .iter()
                .skip(SHOWN)
                .map(|member| &member.agent);
            let more = (more.len() > 0).then(|| format!("also {}", list(more)));
            paragraph(circles.take(SHOWN).chain(more).fold(sentence, indented))?;
        }
        if self.rules.is_empty() {
            return (decision.tallies.iter()).try_for_each(|count| paragraph(self.tally(count)));
        }
        let rows = (self.rules.iter())
            .map(|other| [other.rule().to_string(), other.verdict(ToString::to_string)]);
        let table = format!("The rules side by side\n{}", columns(rows, &[]));
        paragraph(
            self.fit_behind()
                .into_iter()
                .fold(table, |text, fit| text + "\n" + &fit),
        )?;
        (self
            .other_winners
            .iter()
            .map(rival)
            .chain(self.conclusions()))
        .try_for_each(paragraph)
    }
}

impl Vote {
    fn block(&self, block: &Block) -> String {
        let told = Told {
            block,
            figures: true,
        };
        let context = given(&block.given).map(|context| format!(", {context}"));
        let mut lines = vec![format!(
            "{}{}: {}",
            told.issues(),
            context.unwrap_or_default(),
            told.choice()
        )];
        lines.extend(
            told.record()
                .into_iter()
                .map(|sentence| format!("  {sentence}")),
        );
        let row = |contest: &HeadToHead| {
            [
                format!("  against {}", told.option(&contest.second)),
                Told::result(contest).to_owned(),
                format!(
                    "{} to {}",
                    amount(&contest.for_first),
                    amount(&contest.for_second)
                ),
            ]
        };
        lines
            .extend((!block.rivals.is_empty()).then(|| columns(block.rivals.iter().map(row), &[])));
        if let Some((sentence, steps)) = told.circle() {
            lines.push(format!("  {sentence}"));
            lines.extend(steps.into_iter().map(|step| format!("    {step}")));
        }
        lines.extend(told.tie().map(|sentence| format!("  {sentence}")));
        lines.join("\n")
    }

    fn tally(&self, count: &Count) -> String {
        let row = |(value, votes, is_chosen): (&str, &Fraction, bool)| {
            let share = votes / &self.total_weight;
            [
                format!("{} {value}", if is_chosen { '*' } else { ' ' }),
                amount(votes),
                percent(&share),
                "█".repeat((share.to_f64() * BAR).round() as usize),
            ]
        };
        let context = given(&count.given).map(|context| format!(", {context}"));
        format!(
            "{}{}\n{}\n  {}",
            count.variable,
            context.unwrap_or_default(),
            columns(count.ranking().into_iter().map(row), &[1, 2]),
            self.spoke(count)
        )
    }
}

fn rival(rival: &Rival) -> String {
    let row = |(share, meaning)| [percent(share), format!("of the weight {meaning}")];
    format!(
        "Against {} ({})\n{}",
        rival.outcome,
        list(&rival.rules),
        columns(rival.against_decision.shares().map(row), &[0])
    )
}
