//! Queries are of the kind that was asked for, on every net.

use cpnet_core::rng;
use cpnet_generate::{Error, QueryKind, query};
use proptest::prelude::*;
use testkit::Family;

proptest! {
    #![proptest_config(testkit::config(400))]

    #[test]
    fn planted_queries_are_true(net in Family::ANY.nets().boxed().prop_union(Family::ANY.with_importance().nets().boxed()), seed: u64) {
        let silent = net.tables().iter().flat_map(|table| table.rows()).all(|order| order.is_empty());
        match query(&net, QueryKind::Planted, &mut rng(seed, 0)) {
            Ok(pair) => prop_assert!(testkit::dominates(&net, &pair.better, &pair.worse)),
            Err(error) => prop_assert!(silent && error == Error::NoPreference),
        }
    }

    #[test]
    fn a_near_miss_is_one_value_from_a_planted_query(net in Family::BINARY.nets(), seed: u64) {
        let [planted, near, random] = [QueryKind::Planted, QueryKind::Near, QueryKind::Random]
            .map(|kind| query(&net, kind, &mut rng(seed, 0)).unwrap());
        let changes = near.better.differences(&planted.better).chain(near.worse.differences(&planted.worse)).count();
        prop_assert!(changes == 1 || (changes == 2 && near.better == planted.worse));
        prop_assert!(near.better != near.worse && random.better != random.worse);
    }
}
