//! Random nested structs, to compare layouts with those of other tools.

/// The type of a member.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A scalar, a vector or a matrix.
    Numbers {
        /// The scalar, such as `f32`.
        scalar: &'static str,
        /// 1 unless it is a matrix.
        columns: u8,
        /// 1 if it is a scalar.
        rows: u8,
    },
    /// Elements, and how many.
    Array(Box<Shape>, u32),
    /// An earlier struct.
    Struct(usize),
}

/// Structs hold only those of their own family, which keeps them small.
const FAMILY: usize = 5;

/// The members of `count` structs, made of the named scalars. A seed always gives the same ones.
pub fn random(seed: u64, count: usize, scalars: &[&'static str]) -> Vec<Vec<Shape>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let members = |index| (0..rng.usize(1..=5)).map(|_| shape(&mut rng, index, scalars)).collect();
    (0..count).map(members).collect()
}

/// Whether no other struct holds the one at `index`.
pub fn is_outermost(index: usize) -> bool {
    index % FAMILY == FAMILY - 1
}

fn shape(rng: &mut fastrand::Rng, index: usize, scalars: &[&'static str]) -> Shape {
    let (scalar, earlier) = (scalars[rng.usize(..scalars.len())], index % FAMILY);
    match rng.u8(..10) {
        0 | 1 => Shape::Array(shape(rng, index, scalars).into(), rng.u32(1..=3)),
        2..=4 if earlier > 0 => Shape::Struct(index - rng.usize(1..=earlier)),
        5 | 6 if scalar.starts_with('f') => {
            Shape::Numbers { scalar, columns: rng.u8(2..=4), rows: rng.u8(2..=4) }
        }
        _ => Shape::Numbers { scalar, columns: 1, rows: rng.u8(1..=4) },
    }
}
