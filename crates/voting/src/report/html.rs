//! A vote as one self-contained HTML page.

use cpnet_core::prose::{amount, list, percent};
use cpnet_core::{Assignment, Fraction};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::blocks::{Told, given};
use super::{Count, Other, Rival, Vote, dependence, members};
use crate::{Block, Election, HeadToHead, Rule};

/// The most issues whose counts are shown without a click, and the most items of a list.
const UNFOLDED: usize = 12;

/// How a vote's page is made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Its heading.
    pub title: String,
    /// Whether to leave out the members' names and all that shows one member's preferences. In a
    /// small group with unequal weights, that includes the weight of each vote.
    pub anonymous: bool,
    /// An `<svg>` element to add, which is the one thing that is not escaped.
    pub picture: Option<String>,
}

impl Page {
    /// The page with this heading, which names the members.
    pub fn titled(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// The page with or without the members' names and preferences.
    pub fn with_anonymous(self, anonymous: bool) -> Self {
        Self { anonymous, ..self }
    }
}

/// A vote, with what its page may show.
struct Sheet<'a> {
    vote: &'a Vote,
    names: bool,
    figures: bool,
}

impl Vote {
    /// The page that a chair can send round, for the election that gave this vote. It has no
    /// scripts and loads nothing, and names and the title stay text.
    pub fn page(&self, election: &Election, page: &Page) -> String {
        let profile = election.profile;
        let mut weights = election.voters().map(|agent| profile.weight(agent));
        let first = weights.next();
        let sums_tell =
            weights.clone().any(|weight| Some(weight) != first) && weights.count() < members::NAMED;
        let sheet = Sheet {
            vote: self,
            names: !page.anonymous,
            figures: !(page.anonymous && sums_tell),
        };
        let winner = self.outcome().and_then(Assignment::outcome);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (page.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body { main {
                    header { h1 { (page.title) } p.quiet { "Voters: " (self.turnout()) } }
                    (sheet.summary())
                    (sheet.constraints())
                    (sheet.ties())
                    (sheet.counts())
                    (sheet.inconsistent())
                    @if let Some(winner) = winner.filter(|_| sheet.names) { (members::section(election, &winner)) }
                    (dependence::section(election, page.anonymous))
                    @if let Some(picture) = &page.picture { figure tabindex="0" { (PreEscaped(picture)) } }
                    (sheet.rules())
                } }
            }
        };
        page.into_string()
    }
}

impl Sheet<'_> {
    fn summary(&self) -> Markup {
        let (vote, rule) = (self.vote, self.vote.decision.rule);
        html! {
            section.decision {
                @if let Some(winner) = vote.outcome() {
                    h2 { "The decision" @if let Some(name) = vote.listed_as() { ": " (name) } }
                    dl { @for (issue, value) in winner.iter() { div {
                        dt { (issue) @if vote.settled.get(issue).is_some() { " (settled beforehand)" } }
                        dd { (value) }
                    } } }
                } @else {
                    h2 { "No decision" }
                }
                p { "The rule is " b { (rule) } ": " (rule.description()) "." }
                @if vote.decision.tied { p { b { "It was a tie; see below." } } }
                @for sentence in vote.remarks(self.figures) { p { (sentence) } }
                @if let Some(fit) = vote.decision.fit.as_ref().filter(|_| self.names) { p { (fit) } }
            }
            @if let Some(conflict) = vote.conflict.as_ref().filter(|_| self.names) {
                section {
                    h2 { "Issues that depend on each other" }
                    p { (conflict.heading()) }
                    ul { @for dependence in &conflict.dependences { li { (dependence) } } }
                }
            }
        }
    }

    fn constraints(&self) -> Markup {
        html! {
            @if let Some(constraints) = &self.vote.decision.constraints { section {
                h2 { "What can be had" }
                @for sum in &constraints.sums {
                    p { (sum.describe()) }
                    @if let Some(limit) = sum.limit.as_ref().filter(|&limit| *limit > Fraction::ZERO && sum.total >= Fraction::ZERO) {
                        table.bars { tr.chosen { (bar(&(&sum.total / limit))) } }
                    }
                }
                @if let Some((sentence, causes)) = self.vote.forgone() { p { (sentence) } (first_few(causes.iter().cloned())) }
            } }
        }
    }

    fn ties(&self) -> Markup {
        let others = self.vote.decision.rivals.iter();
        html! {
            @if let Some(sentence) = self.vote.tie() {
                section { h2 { "Ties" } p { (sentence) } (first_few(others.map(|other| self.vote.changes(other)))) }
            }
        }
    }

    fn counts(&self) -> Markup {
        let decision = &self.vote.decision;
        // What needs explaining is never folded away.
        let is_plain = |block: &Block| block.losses == 0 && block.tie.is_none() && block.exhaustive;
        let blocks = (decision.blocks.iter()).map(|block| (is_plain(block), self.block(block)));
        let tallies = decision.tallies.iter().filter(|_| self.figures);
        let cards = blocks.chain(tallies.map(|count| (true, self.tally(count))));
        let (folded, open): (Vec<_>, Vec<_>) =
            (cards.enumerate()).partition(|(at, (is_plain, _))| *is_plain && *at >= UNFOLDED);
        let grid = |cards: &[(usize, (bool, Markup))]| html! { div.cards { @for (_, (_, card)) in cards { (card) } } };
        html! {
            @if !open.is_empty() { section {
                h2 { "The count" }
                p.quiet {
                    @if decision.rule == Rule::Majority {
                        "Every two options meet head to head, and each voter's weight goes to the one that they prefer. An option that a voter left out ranks below those that they named, and a voter with no preference abstains. The closest rivals are shown."
                    } @else {
                        "Each voter's weight goes to their first choice, and is split if they have several. A voter who said nothing abstains."
                    }
                    @if !self.figures { " The weights of the votes are left out, because they would show who voted how." }
                }
                (grid(&open))
                @if !folded.is_empty() { details { summary { "The other " (folded.len()) " counts" } (grid(&folded)) } }
            } }
        }
    }

    fn block(&self, block: &Block) -> Markup {
        let told = Told {
            block,
            figures: self.figures,
        };
        html! {
            article {
                h3 { (told.issues()) ": " span.choice { (told.choice()) } }
                @if let Some(context) = given(&block.given) { p.quiet { (context) } }
                p { (told.record().join(" ")) }
                table.contests { @for contest in &block.rivals { (self.contest(told, contest)) } }
                @if let Some((sentence, steps)) = told.circle() {
                    div.why { p { (sentence) } ol { @for step in steps { li { (step) } } } }
                }
                @if let Some(sentence) = told.tie() { div.why { p { (sentence) } } }
            }
        }
    }

    fn contest(&self, told: Told, contest: &HeadToHead) -> Markup {
        let (result, part) = (Told::result(contest), |weight| {
            width(&(weight / &self.vote.total_weight))
        });
        html! {
            tr class=(result) {
                th scope="row" { "against " (told.option(&contest.second)) }
                @if self.figures {
                    td.bar { div { span style=(part(&contest.for_first)) {} span.against style=(part(&contest.for_second)) {} } }
                }
                td.number {
                    (result)
                    @if self.figures { " " (amount(&contest.for_first)) " to " (amount(&contest.for_second)) }
                }
            }
        }
    }

    fn tally(&self, count: &Count) -> Markup {
        html! {
            article {
                h3 { (count.variable) }
                @if let Some(context) = given(&count.given) { p.quiet { (context) } }
                table.bars { @for (value, votes, is_chosen) in count.ranking() {
                    tr.chosen[is_chosen] {
                        th scope="row" { (value) @if is_chosen { "\u{a0}✓" } }
                        (bar(&(votes / &self.vote.total_weight)))
                        td.number { (amount(votes)) }
                    }
                } }
                p.quiet { (self.vote.spoke(count)) }
            }
        }
    }

    fn inconsistent(&self) -> Markup {
        let members = self.vote.decision.inconsistent.iter();
        html! {
            @if let Some(sentence) = self.vote.inconsistency() { section {
                h2 { "Statements that contradict themselves" }
                p { (sentence) }
                @if self.names { (first_few(members.map(|member| member.describe()))) }
            } }
        }
    }

    fn rules(&self) -> Markup {
        let vote = self.vote;
        // The winners of these rules can be one member's own favourite.
        let is_shown =
            |rule: &Rule| self.names || ![Rule::Plurality, Rule::LsO, Rule::LsI].contains(rule);
        let result = |other: &Other| match other {
            Other::Refused { .. } if !self.names => "does not apply".to_owned(),
            _ => other.verdict(|winner| vote.changes(winner)),
        };
        let rivals = (vote.other_winners.iter())
            .filter(|rival| self.figures && rival.rules.iter().all(is_shown));
        html! {
            @if !vote.rules.is_empty() { section { details {
                summary { h2 { "What other rules would choose" } }
                @for note in &vote.notes { p.quiet { "Note: " (note) "." } }
                table.rows {
                    thead { tr { th { "Rule" } th { "Result" } } }
                    tbody { @for other in vote.rules.iter().filter(|other| is_shown(&other.rule())) { tr {
                        th scope="row" { (other.rule()) small { (other.rule().description()) } }
                        td.quiet[matches!(other, Other::Refused { .. })] { (result(other)) }
                    } } }
                }
                @if self.names {
                    @if let Some(sentence) = vote.fit_behind() { p.quiet { (sentence) } }
                    @for sentence in vote.conclusions() { p { (sentence) } }
                }
                div.cards { @for other in rivals { (self.rival(other)) } }
            } } }
        }
    }

    fn rival(&self, rival: &Rival) -> Markup {
        html! {
            article {
                h3 { "A winner under " (list(&rival.rules)) }
                p.quiet { (self.vote.changes(&rival.outcome)) }
                table.bars { @for (share, meaning) in rival.against_decision.shares() { tr { th scope="row" { (meaning) } (bar(share)) } } }
            }
        }
    }
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> Markup {
    let more = items.len().saturating_sub(UNFOLDED);
    html! { ul { @for item in items.take(UNFOLDED) { li { (item) } } @if more > 0 { li { "and " (more) " more" } } } }
}

fn width(share: &Fraction) -> String {
    format!("width:{:.1}%", 100.0 * share.to_f64())
}

/// Two cells: a share as a bar, and as a percentage.
pub(super) fn bar(share: &Fraction) -> Markup {
    html! {
        td.bar { div { span style=(width(share)) {} } }
        td.number { (percent(share)) }
    }
}
