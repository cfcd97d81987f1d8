//! Small committees with confusable options: correct files are counted, and a slip never changes
//! a decision.

use cpnet_api::{ErrorKind, Format, Model, Result};

/// Two look-alike options and two others.
const OPTIONS: [[&str; 4]; 25] = [
    ["hotel", "hostel", "tent", "cabin"],
    ["7 pm", "7 am", "noon", "midnight"],
    ["Iceland", "Ireland", "Spain", "Greece"],
    ["Austria", "Australia", "Chile", "Japan"],
    ["car", "carpool", "train", "walk"],
    ["pizza", "pizza bianca", "salad", "curry"],
    ["desert", "dessert", "ocean", "forest"],
    ["June", "July", "March", "October"],
    ["Java", "JavaScript", "Python", "Haskell"],
    ["junio", "julio", "marzo", "octubre"],
    ["pollo", "bollo", "pescado", "verdura"],
    ["Juni", "Juli", "August", "Oktober"],
    ["Hamburg", "Homburg", "München", "Köln"],
    ["Wein", "Weißwein", "Wasser", "Saft"],
    ["poisson", "boisson", "fromage", "gâteau"],
    ["Nice", "Nice centre", "Lyon", "Brest"],
    ["pasta", "pasto", "risotto", "gnocchi"],
    ["maandag", "maandagavond", "vrijdag", "zondag"],
    ["praia", "praça", "serra", "museu"],
    ["Kraków", "Raków", "Gdańsk", "Poznań"],
    ["Омск", "Томск", "Казань", "Самара"],
    ["Πάρος", "Πόρος", "Κρήτη", "Νάξος"],
    ["会议室甲", "会议室乙", "食堂", "大厅"],
    ["北京", "南京", "上海", "广州"],
    ["東京", "東京駅", "大阪", "札幌"],
];

/// Each member's options, best first. The look-alikes are never side by side.
const BALLOTS: [[&[usize]; 7]; 2] = [
    [
        &[0, 2],
        &[0, 3],
        &[0, 2, 3],
        &[1, 2],
        &[2, 0],
        &[3, 1],
        &[0],
    ],
    [
        &[2, 0],
        &[2, 1],
        &[0, 2],
        &[2, 3, 0],
        &[1, 3],
        &[3, 2],
        &[2],
    ],
];

fn decide(ballots: &[Vec<String>]) -> Result<String> {
    let line = |(at, ballot): (usize, &Vec<String>)| format!("m{at},v,{}\n", ballot.join(" > "));
    let lines: String = ballots.iter().enumerate().map(line).collect();
    let model = Model::parse("t.csv", format!("agent,variable,prefer\n{lines}"))?;
    Ok(model.vote(&Default::default())?.outcome().unwrap()["v"].to_owned())
}

fn committees() -> impl Iterator<Item = Vec<Vec<String>>> {
    OPTIONS.into_iter().flat_map(|options| {
        let named =
            move |ballot: &[usize]| ballot.iter().map(|&at| options[at].to_owned()).collect();
        BALLOTS.map(|ballots| ballots.map(named).to_vec())
    })
}

fn slips(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let (mut swapped, mut doubled, mut changed) =
        (letters.clone(), letters.clone(), letters.clone());
    let last = letters.len() - 1;
    swapped.swap(last - 1, last);
    doubled.push(letters[last]);
    changed[last] = char::from_u32(u32::from(letters[last]) + 1).unwrap();
    let typed = [swapped, doubled, changed, letters[..last].to_vec()].map(String::from_iter);
    let added = [
        format!("**{name}"),
        format!("{name} * 3"),
        format!("{name} please"),
    ];
    typed.into_iter().chain(added).collect()
}

#[test]
fn correct_files_are_counted() {
    let refused: Vec<_> = committees()
        .filter_map(|ballots| decide(&ballots).err())
        .collect();
    assert!(refused.len() <= 3, "{refused:#?}");
}

#[test]
fn no_slip_changes_a_decision() {
    let mut caught = 0;
    for ballots in committees() {
        let Ok(right) = decide(&ballots) else {
            continue;
        };
        let supporters: Vec<usize> = (0..7).filter(|&at| ballots[at][0] == right).collect();
        for (slip, count) in slips(&right)
            .into_iter()
            .flat_map(|slip| [(slip.clone(), 1), (slip, 2)])
        {
            let mut typed = ballots.clone();
            supporters
                .iter()
                .take(count)
                .for_each(|&at| typed[at][0] = slip.clone());
            match decide(&typed) {
                Ok(winner) => assert_eq!(winner, right, "{typed:?}"),
                Err(_) => caught += 1,
            }
        }
    }
    assert!(caught > 200, "only {caught} slips were caught");
}

#[test]
fn a_refusal_shows_both_readings_and_other_uses_refuse_any_doubt() {
    let ballots = |text: &str| Vec::from_iter(text.split(',').map(|line| vec![line.to_owned()]));
    let error = decide(&ballots("coast,coast,caost,caost,hills,hills,hills")).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("gives v=hills; with these names merged, v=coast")
    );
    let model = Model::parse(
        "t.csv",
        "agent,variable,prefer\na,v,coast\nb,v,coast\nc,v,caost\n",
    )
    .unwrap();
    assert!(model.vote(&Default::default()).is_ok() && model.notes().count() == 1);
    assert_eq!(
        model
            .write(&mut Vec::new(), Format::Csv)
            .unwrap_err()
            .kind(),
        ErrorKind::Doubt
    );
    assert_eq!(
        model.aggregate(&Default::default()).unwrap_err().kind(),
        ErrorKind::Doubt
    );
}
