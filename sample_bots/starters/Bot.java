// A bot for the card game Golf. The lowest score wins.
//
// It keeps low cards and knows nothing else. Change `choose` to make it better:
//
// 1. `ninehole review` lists the kinds of mistake that cost it most. Mend the first.
// 2. For pairs, view.swapGains has the points that the card would save in each slot.
// 3. Take the discard only if its best gain is more than view.drawGain.
// 4. `ninehole tune` with `--param threshold=0..9` finds the best value of a param.
// 5. `ninehole duel` tells you whether a change helped.
//
// A request has more lines than `View.read` keeps: `ninehole debug` prints one.
// Print notes on System.err, as System.out is only for the answers.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Bot {
    /** Called for each decision. It must return one of view.legal. */
    static String choose(View view) {
        double threshold = view.param("threshold", 5); // Keep a card worth this or less.

        // Count an unknown card as just too high to keep.
        List<Double> costs = view.grids.get(view.seat).stream()
                .map(card -> card.equals("?") ? threshold + 1 : view.value(card))
                .toList();
        double worst = Collections.max(costs);

        if (view.phase.equals("turn")) { // Take the top discard, or draw from the stock?
            int offered = view.value(view.topDiscard);
            boolean wanted = offered <= threshold && offered < worst;
            return wanted && view.legal.contains("take") ? "take" : "draw";
        }
        if (view.drawn != null) { // A card is in hand. One that was taken cannot be thrown back.
            if (view.value(view.drawn) >= worst && view.legal.contains("discard")) {
                return "discard";
            }
            return "swap " + costs.indexOf(worst);
        }
        return view.legal.get(0); // The opening flips, and the powers of other variants.
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        View view = new View();
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            view.read(List.of(line.split(" ")));
            if (view.legal != null) {
                System.out.println(choose(view));
                System.out.flush();
                view = new View();
            }
        }
    }
}

/** What this seat knows. A card is written as "7H", or as "?" if it is unknown. */
class View {
    int seat;
    boolean lastRound;
    String phase, topDiscard;
    /** It is null if no card is in hand. */
    String drawn;
    /** By seat. */
    final Map<Integer, List<String>> grids = new HashMap<>();
    /** By seat, for `drawn` or else `topDiscard`. */
    final Map<Integer, List<Double>> swapGains = new HashMap<>();
    double drawGain;
    final Map<String, Integer> values = new HashMap<>();
    final Map<String, String> params = new HashMap<>();
    List<String> legal;

    int value(String card) {
        return values.get(values.containsKey(card) ? card : card.substring(0, 1));
    }

    double param(String name, double usual) {
        return params.containsKey(name) ? Double.parseDouble(params.get(name)) : usual;
    }

    void read(List<String> line) {
        List<String> words = line.subList(1, line.size());
        String first = words.isEmpty() ? "" : words.get(0);
        List<String> rest = words.isEmpty() ? words : words.subList(1, words.size());
        switch (line.get(0)) {
            case "seat" -> seat = Integer.parseInt(first);
            case "last_round" -> lastRound = first.equals("1");
            case "phase" -> phase = first;
            case "drawn" -> drawn = first;
            case "top_discard" -> topDiscard = first;
            case "draw_gain" -> drawGain = Double.parseDouble(first);
            case "grid" -> grids.put(Integer.parseInt(first), rest);
            case "swap_gains" ->
                swapGains.put(Integer.parseInt(first), rest.stream().map(Double::valueOf).toList());
            case "param" -> params.put(first, String.join(" ", rest));
            case "values" -> {
                for (int at = 0; at < words.size(); at += 2) {
                    values.put(words.get(at), Integer.parseInt(words.get(at + 1)));
                }
            }
            case "legal" -> legal = List.of(String.join(" ", words).split(", "));
            default -> { }
        }
    }
}
