//! Every format reads back the models that it holds, whatever their names.

use std::collections::HashSet;

use cpnet_core::{Agent, CpNet, Fraction, Pair, Prefer, Profile, Variable, Variables};
use cpnet_formats::{
    ErrorKind, Format, Model, Observations, read, read_dataset, write, write_pairs, write_to,
};
use pcpnet::{Distribution, PcpNet, PcpTable, Term};
use proptest::prelude::*;
use testkit::Family;

use crate::{File, outing, refused};

/// Names that a format could mistake for syntax, for each other, or for a formula.
const AWKWARD: [&str; 40] = [
    "fish or fsh",
    "not fish",
    "lowest",
    "or",
    "not",
    "a≈b",
    "~5",
    "wow!",
    "otherwise",
    "A-",
    "R&D <b>",
    "\"x\"",
    "=SUM(A1)",
    "a,b",
    "a=b",
    "a > b",
    "a≻b",
    "-1",
    "+1",
    "@x",
    "007",
    "fish",
    "Fish",
    "fsh",
    "total",
    "#N/A",
    "5\" disk",
    "é",
    "e\u{301}",
    "09:00",
    "10:00",
    "a;b",
    "agent",
    "\\N",
    "]]>",
    " padded ",
    "two  spaces",
    "new\nline",
    "tab\tbed",
    "\"",
];
/// How many of them XML can hold.
const XML_NAMES: usize = 35;

const STATED: Family = Family {
    stated: true,
    values: 3,
    ..Family::ANY.with_importance()
};

fn names(from: usize) -> impl Strategy<Value = Vec<&'static str>> {
    Just(AWKWARD[..from].to_vec()).prop_shuffle()
}

fn renamed(profile: &Profile, names: &[&str]) -> Profile {
    let old = profile.variables();
    let variable = |var: cpnet_core::Var| {
        Variable::new(
            names[var.index()],
            names[2 * var.index()..][..old.size(var)].iter().copied(),
        )
    };
    let variables = Variables::new(old.vars().map(variable)).unwrap();
    let mut builder = Profile::builder(variables.clone());
    for agent in profile.agents() {
        let net = profile.net(agent);
        let statements = old.vars().flat_map(|var| net.statements(var));
        let statements = Vec::from_iter(statements.map(|cited| cited.statement.into_owned()));
        // `lowest` would no longer have numbers.
        let statements = statements.into_iter().filter(|statement| {
            let mut forms = statement.prefer(old.size(statement.var()));
            !forms.any(|form| matches!(form, Prefer::Lowest | Prefer::Highest))
        });
        let net = CpNet::from_statements(variables.clone(), Vec::from_iter(statements))
            .unwrap_or_else(|_| CpNet::from_statements(variables.clone(), Vec::new()).unwrap());
        builder
            .add(names[agent.index()], profile.weight(agent).clone(), &net)
            .unwrap();
    }
    builder.build().unwrap()
}

fn summed(profile: &Profile) -> PcpNet {
    let variables = profile.variables();
    let table = |var| {
        let terms = profile
            .weighted_tables(var)
            .into_iter()
            .map(|(table, weight)| Term {
                weight: weight / profile.total_weight(),
                table: table.map(|order| Distribution::spread(order, variables.size(var)).unwrap()),
            });
        PcpTable::sum(terms).unwrap()
    };
    PcpNet::new(variables.clone(), variables.vars().map(table).collect()).unwrap()
}

fn through(name: &str, model: &Model) -> Model {
    let file = File::absent(name);
    write(&file, model).unwrap();
    read(&file)
        .unwrap_or_else(|error| panic!("{error}\n{}", std::fs::read_to_string(&file).unwrap()))
        .model
}

proptest! {
    #![proptest_config(testkit::config(100))]

    #[test]
    fn nets_and_profiles(profile in Family::ANY.profiles(6), names in names(AWKWARD.len())) {
        let profile = renamed(&profile, &names);
        for model in [Model::CpNet(profile.net(Agent::new(0))), Model::Profile(profile)] {
            for name in ["m.ron", "m.json", "m.csv", "m.tsv"] {
                prop_assert_eq!(&through(name, &model), &model, "{}", name);
            }
        }
    }

    #[test]
    fn statements_stay_as_stated(profile in STATED.profiles(3), names in names(AWKWARD.len())) {
        let stated = |model: &Model| -> HashSet<_> {
            let profile = model.as_profile().unwrap();
            let pairs = profile.agents().flat_map(|a| profile.variables().vars().map(move |v| (a, v)));
            let all = pairs.flat_map(|(a, v)| profile.statements(a, v).map(move |c| (a, c.statement.into_owned())));
            // A table has no line for a statement that says nothing at all.
            all.filter(|(_, s)| s.ranks() || s.outweighs().is_some() && model.has_importance()).collect()
        };
        for profile in [renamed(&profile, &names), profile] {
            let (net, model) = (Model::from(profile.net(Agent::new(0))), Model::from(profile));
            for name in ["m.ron", "m.json", "m.csv"] {
                let read = through(name, &model);
                prop_assert_eq!(&read, &model, "{}", name);
                prop_assert!(!model.has_importance() && name == "m.csv" || stated(&read) == stated(&model), "{}", name);
                prop_assert_eq!(&through(name, &net), &net, "{}", name);
            }
        }
    }

    #[test]
    fn xml_spells_every_form_out(net in STATED.nets()) {
        let read = through("m.xml", &net.clone().into());
        for outcome in net.variables().outcomes() {
            prop_assert_eq!(testkit::reachable(read.as_cp_net().unwrap(), &outcome), testkit::reachable(&net, &outcome));
        }
    }

    #[test]
    fn the_older_xml_holds_plain_importance_and_refuses_the_rest(net in Family::ANY.with_importance().nets()) {
        let is_plain = net.importance().iter().all(|rule| rule.when().is_empty() && rule.order().is_none());
        let (model, mut bytes) = (Model::from(net), Vec::new());
        match write_to(&mut bytes, Format::XmlNetwork, &model) {
            Ok(()) => prop_assert_eq!(read(File::new("m.xml", bytes)).unwrap().model, model),
            Err(error) => prop_assert!(!is_plain && error.kind() == ErrorKind::Lossy),
        }
    }

    #[test]
    fn nets_in_xml(profile in Family::ANY.profiles(1), names in names(XML_NAMES)) {
        let model = Model::CpNet(renamed(&profile, &names).net(Agent::new(0)));
        prop_assert_eq!(through("m.xml", &model), model);
    }

    #[test]
    fn pcp_nets(profile in Family { values: 3, ..Family::ANY }.profiles(3), names in names(AWKWARD.len())) {
        let net = summed(&renamed(&profile, &names));
        let (dense, model) = (Model::PcpNet(net.to_dense().unwrap()), Model::PcpNet(net));
        prop_assert_eq!(&through("m.ron", &model), &model);
        prop_assert_eq!(&through("m.json", &model), &model);
        prop_assert_eq!(through("m.csv", &model), dense);
    }

    #[test]
    fn pairs(profile in Family::ANY.profiles(1), names in names(XML_NAMES)) {
        let (profile, file) = (renamed(&profile, &names), File::absent("m.csv"));
        let variables = profile.variables().clone();
        write(&file, &Model::Profile(profile)).unwrap();
        let document = read(&file).unwrap();
        let mut outcomes = variables.outcomes();
        let pairs = vec![Pair { better: outcomes.next().unwrap(), worse: outcomes.last().unwrap() }];
        for name in ["q.csv", "q.tsv", "q.ron", "q.json", "q.xml"] {
            let file = File::absent(name);
            write_pairs(&file, &variables, &pairs, "m.csv").unwrap();
            let found = read_dataset(&file, Some(&document)).unwrap().observations;
            prop_assert_eq!(found, Observations::Pairs(pairs.clone()), "{}", name);
        }
    }

    #[test]
    fn no_cell_starts_a_formula(profile in Family::ANY.profiles(6), names in names(AWKWARD.len())) {
        let file = File::absent("m.csv");
        write(&file, &Model::Profile(renamed(&profile, &names))).unwrap();
        for row in csv::Reader::from_path(&file).unwrap().records() {
            prop_assert!(row.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t'])));
        }
    }
}

#[test]
fn weights_that_look_like_thousands_read_back() {
    let mut builder = Profile::builder(outing().variables().clone());
    builder.add("a", Fraction::new(1001, 8), &outing()).unwrap();
    let model = Model::Profile(builder.build().unwrap());
    assert_eq!(through("m.csv", &model), model);
}

#[test]
fn a_lossy_export_is_refused_and_leaves_the_old_file() {
    let file = File::new("m.xml", "old");
    let profile = Model::Profile(Profile::from_nets([outing()]).unwrap());
    refused(
        write(&file, &profile),
        ": cannot write it: a profile cannot be saved in this format",
    );
    let ambiguous = CpNet::builder()
        .variable("v", ["a", "a:b", "b:c", "c"])
        .prefer("v", ["a:b", "c"]);
    refused(
        write(&file, &Model::CpNet(ambiguous.build().unwrap())),
        ": cannot write it: XML would not read \"a:b:c\"",
    );
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
    assert_eq!(file.0.path().read_dir().unwrap().count(), 1);
}
