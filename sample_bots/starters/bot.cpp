// A bot for the card game Golf. The lowest score wins.
//
// It keeps low cards and knows nothing else. Change `choose` to make it better:
//
// 1. `ninehole review` lists the kinds of mistake that cost it most. Mend the first.
// 2. For pairs, view.swap_gains has the points that the card would save in each slot.
// 3. Take the discard only if its best gain is more than view.draw_gain.
// 4. `ninehole tune` with `--param threshold=0..9` finds the best value of a param.
// 5. `ninehole duel` tells you whether a change helped.
//
// A request has more lines than `read_line` keeps: `ninehole debug` prints one.
// Print notes on std::cerr, as std::cout is only for the answers.

#include <algorithm>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <vector>

// What this seat knows. A card is written as "7H", or as "?" if it is unknown.
struct View {
    int seat = 0;
    bool last_round = false;
    std::string phase, drawn, top_discard;  // `drawn` is empty if no card is in hand.
    std::map<int, std::vector<std::string>> grids;  // By seat.
    std::map<int, std::vector<double>> swap_gains;  // By seat, for `drawn` or else `top_discard`.
    double draw_gain = 0;
    std::map<std::string, int> values;
    std::map<std::string, std::string> params;
    std::vector<std::string> legal;

    int value(const std::string& card) const {
        return values.at(values.count(card) ? card : card.substr(0, 1));
    }
    double param(const std::string& name, double usual) const {
        return params.count(name) ? std::stod(params.at(name)) : usual;
    }
    bool allows(const std::string& action) const {
        return std::find(legal.begin(), legal.end(), action) != legal.end();
    }
};

// Called for each decision. It must return one of view.legal.
std::string choose(const View& view) {
    const double threshold = view.param("threshold", 5);  // Keep a card worth this or less.

    // Count an unknown card as just too high to keep.
    std::vector<double> costs;
    for (const auto& card : view.grids.at(view.seat)) {
        costs.push_back(card == "?" ? threshold + 1 : view.value(card));
    }
    const auto worst = std::max_element(costs.begin(), costs.end());

    if (view.phase == "turn") {  // Take the top discard, or draw from the stock?
        const int offered = view.value(view.top_discard);
        return offered <= threshold && offered < *worst && view.allows("take") ? "take" : "draw";
    }
    if (!view.drawn.empty()) {  // A card is in hand. One that was taken cannot be thrown back.
        if (view.value(view.drawn) >= *worst && view.allows("discard")) return "discard";
        return "swap " + std::to_string(worst - costs.begin());
    }
    return view.legal.front();  // The opening flips, and the powers of other variants.
}

template <typename Word>
std::vector<Word> rest_of(std::istream& words) {
    return {std::istream_iterator<Word>(words), std::istream_iterator<Word>()};
}

void read_line(const std::string& line, View& view) {
    std::istringstream words(line);
    std::string key, name;
    int number = 0;
    words >> key;
    if (key == "seat") words >> view.seat;
    else if (key == "last_round") words >> view.last_round;
    else if (key == "phase") words >> view.phase;
    else if (key == "drawn") words >> view.drawn;
    else if (key == "top_discard") words >> view.top_discard;
    else if (key == "draw_gain") words >> view.draw_gain;
    else if (key == "grid" && words >> number) view.grids[number] = rest_of<std::string>(words);
    else if (key == "swap_gains" && words >> number) view.swap_gains[number] = rest_of<double>(words);
    else if (key == "param" && words >> name) std::getline(words >> std::ws, view.params[name]);
    else if (key == "values") while (words >> name >> number) view.values[name] = number;
    else if (key == "legal") while (std::getline(words >> std::ws, name, ',')) view.legal.push_back(name);
}

int main() {
    std::ios::sync_with_stdio(false);
    View view;
    for (std::string line; std::getline(std::cin, line);) {
        read_line(line, view);
        if (!view.legal.empty()) {
            std::cout << choose(view) << std::endl;  // std::endl also flushes.
            view = View();
        }
    }
}
