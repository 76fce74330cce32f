//! The rows of the table. Times come as samples in nanoseconds.

pub struct Row {
    pub line: String,
    pub missed: bool,
}

fn row(cells: [&str; 5], missed: bool) -> Row {
    Row { line: format!("| {}{} |", cells.join(" | "), if missed { " (missed)" } else { "" }), missed }
}

/// The median in milliseconds, as a number and in words.
pub fn median(mut nanoseconds: Vec<u64>) -> (f64, String) {
    nanoseconds.sort_unstable();
    let millis = nanoseconds[nanoseconds.len() / 2] as f64 / 1e6;
    (millis, format!("{millis:.*} ms", if millis < 10.0 { 2 } else { 0 }))
}

/// At most so many times the floor.
pub fn ratio(measure: &str, palfrey: Vec<u64>, floor: Vec<u64>, target: f64) -> Row {
    let (palfrey, floor) = (median(palfrey), median(floor));
    let figure = palfrey.0 / floor.0;
    row([measure, &palfrey.1, &floor.1, &format!("{figure:.1}x"), &format!("{target}x")], figure > target)
}

/// At least so many times as fast as the peer.
pub fn faster(measure: &str, palfrey: Vec<u64>, peer: Vec<u64>, target: f64) -> Row {
    let (palfrey, peer) = (median(palfrey), median(peer));
    let figure = peer.0 / palfrey.0;
    row([measure, &palfrey.1, &peer.1, &format!("{figure:.0}x faster"), &format!("{target}x faster")], figure < target)
}

/// At least so many times as small as the peer, in MiB.
pub fn smaller(measure: &str, palfrey: f64, peer: f64, target: f64) -> Row {
    let ([ours, theirs], figure) = ([palfrey, peer].map(|size| format!("{size:.1} MiB")), peer / palfrey);
    row([measure, &ours, &theirs, &format!("{figure:.0}x smaller"), &format!("{target}x smaller")], figure < target)
}

pub fn size(measure: &str, figure: f64, target: f64, unit: &str) -> Row {
    let places = usize::from(!unit.is_empty());
    row([measure, "", "", &format!("{figure:.places$}{unit}"), &format!("{target}{unit}")], figure > target)
}

/// One that has no target.
pub fn figure(measure: &str, figure: String) -> Row {
    row([measure, "", "", &figure, ""], false)
}
