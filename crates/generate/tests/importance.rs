//! Drawn importance has the arcs that were asked for, and keeps a net consistent.

use cpnet_core::rng;
use cpnet_generate::{Arcs, Error, Generator, Shape, Spec};
use proptest::prelude::*;

fn generator(variables: usize, arcs: Arcs) -> Result<Generator, Error> {
    let spec = Spec {
        variables,
        max_parents: 2,
        values: 2,
        shape: Shape::Paper,
    };
    Generator::new(spec)?.with_importance(arcs)
}

proptest! {
    #![proptest_config(testkit::config(60))]

    #[test]
    fn arcs_are_counted_and_close_no_cycle(count in 0..=6usize, is_conditional: bool, seed: u64) {
        let arcs = if is_conditional { Arcs::Conditional(count) } else { Arcs::Plain(count) };
        let generator = generator(5, arcs).unwrap();
        let net = generator.net(&mut rng(seed, 0)).unwrap();
        let rules = net.importance().iter();
        prop_assert_eq!(rules.clone().map(|rule| rule.outweighs().len()).sum::<usize>(), count);
        prop_assert!(rules.clone().all(|rule| rule.when().len() == usize::from(is_conditional)));
        prop_assert!(testkit::is_consistent(&net));
        prop_assert!(generator.profile(4, &mut rng(seed, 0)).unwrap().importance_graph().is_acyclic());
    }

    #[test]
    fn a_lexicographic_net_orders_every_pair(variables in 1..5usize, seed: u64) {
        let net = generator(variables, Arcs::Lexicographic).unwrap().net(&mut rng(seed, 0)).unwrap();
        let mut above = Vec::from_iter(net.variables().outcomes().map(|o| testkit::reachable(&net, &o).len()));
        above.sort_unstable();
        prop_assert!(above.into_iter().eq(0..1 << variables));
    }
}

#[test]
fn what_has_no_room_is_refused() {
    let refusal = |variables, arcs| generator(variables, arcs).unwrap_err();
    assert_eq!(
        refusal(4, Arcs::Plain(7)),
        Error::TooManyArcs { asked: 7, room: 6 }
    );
    assert_eq!(
        refusal(4, Arcs::Conditional(4)),
        Error::TooManyArcs { asked: 4, room: 3 }
    );
    assert!(matches!(
        refusal(10_000, Arcs::Lexicographic),
        Error::TooManyRows(_)
    ));
    let pcp_net = generator(4, Arcs::Plain(1))
        .unwrap()
        .pcp_net(&mut rng(0, 0));
    assert_eq!(pcp_net, Err(Error::ImportanceInPcpNet));
}
