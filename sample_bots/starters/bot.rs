//! A bot for the card game Golf. The lowest score wins.
//!
//! It keeps low cards and knows nothing else. Change `choose` to make it better:
//!
//! 1. `ninehole review` lists the kinds of mistake that cost it most. Mend the first.
//! 2. For pairs, `view.swap_gains` has the points that the card would save in each slot.
//! 3. Take the discard only if its best gain is more than `view.draw_gain`.
//! 4. `ninehole tune` with `--param threshold=0..9` finds the best value of a param.
//! 5. `ninehole duel` tells you whether a change helped.
//!
//! A request has more lines than `View::read` keeps: `ninehole debug` prints one.
//! Print notes with `eprintln!`, as `println!` is only for the answers.

use std::collections::HashMap;
use std::io::{self, BufRead};

/// Called for each decision. It must return one of `view.legal`.
fn choose(view: &View) -> String {
    let threshold = view.param("threshold", 5.0); // Keep a card worth this or less.

    // Count an unknown card as just too high to keep.
    let cost = |card: &String| if card == "?" { threshold + 1.0 } else { view.value(card) };
    let costs: Vec<f64> = view.grids[view.seat].iter().map(cost).collect();
    let worst = costs.iter().copied().fold(f64::MIN, f64::max);

    match (view.phase.as_str(), &view.top_discard, &view.drawn) {
        // Take the top discard, or draw from the stock?
        ("turn", Some(card), _) => {
            let wanted = view.value(card) <= threshold && view.value(card) < worst;
            if wanted && view.allows("take") { "take" } else { "draw" }.to_string()
        }
        // A card is in hand. One that was taken cannot be thrown back.
        (_, _, Some(card)) if view.value(card) >= worst && view.allows("discard") => "discard".into(),
        (_, _, Some(_)) => format!("swap {}", costs.iter().position(|&c| c == worst).unwrap()),
        // The opening flips, and the powers of other variants.
        _ => view.legal[0].clone(),
    }
}

/// What this seat knows. A card is written as "7H", or as "?" if it is unknown.
#[derive(Default)]
struct View {
    seat: usize,
    last_round: bool,
    phase: String,
    drawn: Option<String>,
    top_discard: Option<String>,
    /// By seat.
    grids: Vec<Vec<String>>,
    /// By seat, for `drawn` or else `top_discard`.
    swap_gains: Vec<Vec<f64>>,
    draw_gain: f64,
    values: HashMap<String, f64>,
    params: HashMap<String, String>,
    legal: Vec<String>,
}

impl View {
    fn value(&self, card: &str) -> f64 {
        *self.values.get(card).unwrap_or(&self.values[&card[..1]])
    }

    fn param(&self, name: &str, usual: f64) -> f64 {
        self.params.get(name).map_or(usual, |text| number(text))
    }

    fn allows(&self, action: &str) -> bool {
        self.legal.iter().any(|legal| legal == action)
    }

    fn read(&mut self, line: &str) {
        let words: Vec<&str> = line.split(' ').collect();
        match words.as_slice() {
            ["seat", seat] => self.seat = number(seat) as usize,
            ["last_round", flag] => self.last_round = *flag == "1",
            ["phase", phase] => self.phase = phase.to_string(),
            ["drawn", card] => self.drawn = Some(card.to_string()),
            ["top_discard", card] => self.top_discard = Some(card.to_string()),
            ["draw_gain", gain] => self.draw_gain = number(gain),
            ["grid", _, cards @ ..] => self.grids.push(cards.iter().map(|c| c.to_string()).collect()),
            ["swap_gains", _, gains @ ..] => self.swap_gains.push(gains.iter().map(|g| number(g)).collect()),
            ["param", name, value @ ..] => self.params.extend([(name.to_string(), value.join(" "))]),
            ["values", pairs @ ..] => self.values.extend(pairs.chunks(2).map(|p| (p[0].into(), number(p[1])))),
            ["legal", actions @ ..] => self.legal = actions.join(" ").split(", ").map(String::from).collect(),
            _ => {}
        }
    }
}

fn number(word: &str) -> f64 {
    word.parse().expect("a number")
}

fn main() -> io::Result<()> {
    let mut view = View::default();
    for line in io::stdin().lock().lines() {
        view.read(&line?);
        if !view.legal.is_empty() {
            println!("{}", choose(&view)); // It flushes at the end of the line.
            view = View::default();
        }
    }
    Ok(())
}
