use super::memo::Memo;
use super::{COLUMNS, is_totals_label};
use crate::ErrorKind;
use crate::draft::{Draft, Extras, Kind, Owner, Role, StatementId, in_range};
use crate::log::{Log, Place, Stop};
use crate::sheet::{self, Line, Sheet};
use crate::source::Contents;
use crate::spelling::is_slip;
use crate::{form, syntax};

const EXPECTED: &str = "the columns `variable`, `when` and `prefer`, or a row for each person";

pub fn read(draft: &mut Draft, contents: Contents, file: Place, log: &mut Log) -> Result<(), Stop> {
    let reading = contents.reading.clone();
    let finders = [find_header, form::signed_header, form::any_header];
    let mut sheet = Sheet::open(contents, file, &finders, EXPECTED, log)?;
    if find_header(&[sheet::folded(&sheet.header)]).is_none() {
        return form::read(draft, sheet, &reading, log);
    }
    let [
        agent,
        weight,
        variable,
        when,
        prefer,
        probability,
        outweighs,
        values,
    ] = sheet.columns(COLUMNS, |_| false, log)?;
    sheet.quantities([weight, probability]);
    let kind = match (agent, weight, probability) {
        (Some(_), _, Some(_)) => Err("a table has an `agent` or a `probability` column, not both"),
        (None, Some(_), _) => Err("a `weight` column needs an `agent` column"),
        _ if variable.is_none() => {
            Err("there is no `variable` column, which says what each line is about")
        }
        _ if prefer.is_none() && (values.is_none() || when.is_some()) => {
            Err("there is no `prefer` column")
        }
        (Some(_), ..) => Ok(Kind::Profile),
        (.., Some(_)) => Ok(Kind::PcpNet),
        _ => Ok(Kind::CpNet),
    };
    let kind = log.check(sheet.place, kind)?;
    let owner = draft.holds(kind, log)?;
    let mut reader = Reader {
        columns: Columns {
            agent,
            weight,
            variable,
            when,
            prefer,
            probability,
            outweighs,
            values,
        },
        decimal_commas: sheet.has_decimal_commas(),
        owner: agent.is_none().then_some(owner),
        ..Reader::default()
    };
    sheet.batches(log, |lines, log| reader.lines(draft, lines, log))
}

/// The first row that names two of the main columns, even with a slip, which is then reported.
fn find_header(rows: &[Vec<String>]) -> Option<usize> {
    rows.iter().position(|row| {
        let named = |name: &&str| {
            row.iter().any(|cell| cell == name)
                || row
                    .iter()
                    .any(|cell| cell.len() < 12 && is_slip(cell, name))
        };
        ["variable", "when", "prefer", "values"]
            .into_iter()
            .filter(named)
            .count()
            >= 2
    })
}

#[derive(Clone, Copy, Default)]
struct Columns {
    agent: Option<usize>,
    weight: Option<usize>,
    variable: Option<usize>,
    when: Option<usize>,
    prefer: Option<usize>,
    probability: Option<usize>,
    outweighs: Option<usize>,
    values: Option<usize>,
}

/// What the lines so far leave for the next: the cells that an empty one continues, and what
/// texts already seen have meant.
#[derive(Default)]
struct Reader {
    columns: Columns,
    decimal_commas: bool,
    owner: Option<Owner>,
    variable: String,
    conditional: bool,
    agents: Memo<Owner, 16>,
    statements: Memo<Option<StatementId>, 32>,
}

impl Reader {
    fn lines(&mut self, draft: &mut Draft, lines: &[Line], log: &mut Log) {
        let above = std::mem::take(&mut self.variable);
        let mut variable = above.as_str();
        let subjects: Vec<_> = (lines.iter())
            .map(|line| self.subject(line, &mut variable, log))
            .collect();
        variable.clone_into(&mut self.variable);
        self.agents.look_up();
        self.statements.look_up();
        for (at, (line, subject)) in lines.iter().zip(subjects).enumerate() {
            if !log.is_full() {
                _ = self.line(draft, (at, line), subject, log);
            }
        }
    }

    /// The variable that the line is about, which an empty cell continues from `above`. A line
    /// with no more than an agent and a weight has none. This also asks the memos for the line.
    #[inline]
    fn subject<'a>(
        &mut self,
        line: &Line<'a>,
        above: &mut &'a str,
        log: &mut Log,
    ) -> Result<Option<&'a str>, Stop> {
        let Columns {
            agent,
            weight,
            variable,
            when,
            prefer,
            probability,
            outweighs,
            values,
        } = self.columns;
        let mut cells = line.cells([variable, when, prefer, probability, outweighs, values]);
        let (is_empty, continues) = (
            cells.iter().all(|cell| cell.is_empty()),
            cells[0].is_empty(),
        );
        if continues {
            cells[0] = above;
        }
        // Only a profile repeats its statements.
        if agent.is_some() {
            self.agents.ask(&line.cells([agent, weight]));
            self.statements.ask(&cells);
        }
        if is_empty {
            return Ok(None);
        } else if cells[0].is_empty() {
            return Err(log.problem(line.place.in_column(variable), "the line names no variable"));
        } else if continues && cells[1].is_empty() && self.conditional {
            return Err(log.problem(line.place.in_column(when), AMBIGUOUS));
        }
        (*above, self.conditional) = (cells[0], !cells[1].is_empty());
        Ok(Some(cells[0]))
    }

    #[inline]
    fn line(
        &mut self,
        draft: &mut Draft,
        (at, line): (usize, &Line),
        subject: Result<Option<&str>, Stop>,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let alone = matches!(subject, Ok(None));
        let has_agent = match self.agents.get(at).filter(|_| !alone) {
            None => self.agent(draft, (at, line), alone, log),
            known => {
                self.owner = known;
                Ok(())
            }
        };
        let Some(variable) = subject? else {
            return Ok(());
        };
        let id = match self.statements.get(at) {
            Some(id) => id,
            None => {
                let id = self.statement(draft, line, variable, log)?;
                self.statements.remember(at, id);
                id
            }
        };
        has_agent?;
        if let Some(id) = id {
            let nobody = || {
                log.problem(
                    line.place.in_column(self.columns.agent),
                    "the line names no agent",
                )
            };
            draft.state(self.owner.ok_or_else(nobody)?, id, line.place);
        }
        Ok(())
    }

    /// Reads the agent and the weight. A line that has just these two declares the agent.
    fn agent(
        &mut self,
        draft: &mut Draft,
        (at, line): (usize, &Line),
        alone: bool,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let [agent, weight] = line.cells([self.columns.agent, self.columns.weight]);
        let place = line.place.in_column(self.columns.agent);
        if alone && is_totals_label(agent) {
            return Err(log.problem(
                place,
                ErrorKind::Doubt
                    .because("this looks like a row of totals, not an agent; remove it"),
            ));
        }
        if !agent.is_empty() {
            let name = log.check(place, syntax::name(agent))?;
            let owner = draft.agents.mention(&name, place, log);
            self.agents.remember(at, owner);
            self.owner = Some(owner);
        }
        if weight.is_empty() {
            return Ok(());
        }
        let place = line.place.in_column(self.columns.weight);
        let owner = self
            .owner
            .ok_or_else(|| log.problem(place, "the weight belongs to no agent"))?;
        if alone && !agent.is_empty() {
            draft.agents.declare(owner);
        }
        // A bad weight does not hide what else is wrong with the line.
        if let Some(weight) = draft
            .agents
            .typed_weight(weight, self.decimal_commas, place, log)
        {
            draft.agents.weigh(owner, weight, place, log);
        }
        Ok(())
    }

    /// Parses a line's declaration and its statement, if it makes one.
    fn statement(
        &self,
        draft: &mut Draft,
        line: &Line,
        name: &str,
        log: &mut Log,
    ) -> Result<Option<StatementId>, Stop> {
        let Columns {
            variable,
            when,
            prefer,
            probability,
            outweighs,
            values,
            ..
        } = self.columns;
        let at = |column| line.place.in_column(column);
        let name = log.check(at(variable), syntax::name(name));
        let otherwise = syntax::is_otherwise(line.cell(when));
        let conditions = if otherwise { "" } else { line.cell(when) };
        let conditions = syntax::conditions(conditions, |name| draft.vocabulary.has_subject(name));
        let conditions = log.check(at(when), conditions);
        let ranking = log.check(at(prefer), syntax::ranking(line.cell(prefer)));
        let lesser = log.check(at(outweighs), syntax::outweighs(line.cell(outweighs)));
        let declared = log.check(at(values), syntax::list(line.cell(values)));
        let (name, conditions, ranking, lesser, declared) =
            (name?, conditions?, ranking?, lesser?, declared?);

        let words = &mut draft.vocabulary;
        let subject = words.subject(&name, at(variable));
        words.check_size(log)?;
        words.declare(subject, &declared, at(values));
        if line
            .cells([when, prefer, probability, outweighs])
            .iter()
            .all(|cell| cell.is_empty())
        {
            if !declared.is_empty() {
                words.keep_apart(subject, line.place);
            }
            return Ok(None);
        }
        let probability = probability
            .filter(|_| line.cell(outweighs).is_empty())
            .and_then(|_| {
                let chance = match line.cell(probability) {
                    "" => Err("the probability is missing".into()),
                    text => syntax::number(text).map_err(Into::into).and_then(in_range),
                };
                let place = at(probability);
                Some((log.check(place, chance).ok()?, place))
            });
        for test in &conditions {
            let parent = draft.vocabulary.subject(&test.variable, at(when));
            let role = if test.is_negated {
                Role::IsNot
            } else {
                Role::Is
            };
            draft.push_word(role, parent, &test.value, at(when));
        }
        for rank in &ranking {
            draft.push_word(Role::Rank, subject, rank, at(prefer));
        }
        match &lesser {
            Some(names) => {
                (names.iter()).for_each(|name| draft.statements.outweighs(name, at(outweighs)))
            }
            None => draft.statements.outweighs_the_rest(true),
        }
        let extras = Extras {
            otherwise,
            extreme: None,
            probability,
        };
        Ok(Some(draft.statements.end(subject, at(when), extras)))
    }
}

const AMBIGUOUS: &str = "with `variable` and `when` both empty, this line could continue the \
    condition above or hold always; repeat the condition, or repeat the variable to mean always";
