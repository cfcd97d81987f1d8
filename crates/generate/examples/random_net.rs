//! Draws a net with importance, and a query whose answer is yes.

use cpnet_generate::{Arcs, Error, Generator, QueryKind, Shape, Spec, query};

fn main() -> Result<(), Error> {
    let spec = Spec {
        variables: 4,
        max_parents: 1,
        values: 3,
        shape: Shape::Uniform,
    };
    let mut rng = cpnet_core::rng(7, 0);
    let net = Generator::new(spec)?
        .with_importance(Arcs::Plain(2))?
        .net(&mut rng)?;
    let variables = net.variables();
    for var in variables.vars() {
        for cited in net.statements(var) {
            println!("{}: {}", variables.name(var), cited.describe(variables));
        }
    }
    let pair = query(&net, QueryKind::Planted, &mut rng)?;
    let [better, worse] = [&pair.better, &pair.worse].map(|outcome| variables.describe(outcome));
    println!("{better} dominates {worse}");
    Ok(())
}
