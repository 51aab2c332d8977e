//! Timing rivals in turns.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

const FEWEST_ROUNDS: usize = 5;
/// About the shortest turn that a scheduler gives a process.
const TURN: Duration = Duration::from_millis(1);

/// The seconds that this thread spends on `work`, and its result.
///
/// The thread's clock leaves out the turns of other processes, which would count against the
/// slower rival. It is less exact, so the wall clock measures work that was not interrupted.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (thread, wall) = (ThreadTime::now(), Instant::now());
    let result = black_box(work());
    let (wall, thread) = (wall.elapsed(), thread.elapsed());
    let was_interrupted = thread > TURN && wall > thread + TURN;
    (if was_interrupted { thread } else { wall }.as_secs_f64(), result)
}

/// The seconds that pass during `work`, which waits for other threads or processes.
pub fn wall_time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    drop(work());
    start.elapsed().as_secs_f64()
}

/// The seconds that `work` takes, dropping its result included.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    timed(|| drop(black_box(work()))).0
}

/// Repeats a round that times each rival once, for about this long, and gives each one's best.
pub fn best_of<const N: usize>(budget: Duration, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let (start, mut best) = (Instant::now(), [f64::INFINITY; N]);
    for done in 0.. {
        if done >= FEWEST_ROUNDS && start.elapsed() > budget {
            break;
        }
        for (best, seconds) in best.iter_mut().zip(round()) {
            *best = best.min(seconds);
        }
    }
    best
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(n, sum), value| (n + 1.0, sum + value.ln()));
    (sum / count).exp()
}

pub fn micros(seconds: f64) -> f64 {
    seconds * 1e6
}

pub fn millis(seconds: f64) -> f64 {
    seconds * 1e3
}
