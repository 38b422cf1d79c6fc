import java.util.*;
import java.util.stream.Collectors;

/** A fixed amount of everyday work: maps, strings and sorting. Usage: java Mixed ROUNDS */
public class Mixed {
    static volatile long sink;

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int round = Integer.parseInt(args[0]); round > 0; round--) sink += rank(count(words(random))).length();
    }

    static List<String> words(Random random) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) words.add("word-" + random.nextInt(5_000));
        return words;
    }

    static Map<String, Integer> count(List<String> words) {
        Map<String, Integer> counts = new HashMap<>();
        for (String word : words) counts.merge(word.toUpperCase(Locale.ROOT), 1, Integer::sum);
        return counts;
    }

    static String rank(Map<String, Integer> counts) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(Collectors.joining(","));
    }
}
