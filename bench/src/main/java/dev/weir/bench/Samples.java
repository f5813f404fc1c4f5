package dev.weir.bench;

import java.util.Map;
import java.util.stream.Collectors;

/** One family of a scrape, by each sample's name and labels. */
record Samples(Map<String, Double> values) {
    static Samples of(String scrape, String family) {
        return new Samples(scrape.lines()
                .filter(line -> line.startsWith(family + "{"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))));
    }

    long total() {
        return Math.round(
                values.values().stream().mapToDouble(Double::doubleValue).sum());
    }

    void check(Child child, int series, long total) {
        if (values.size() != series || total() != total) {
            throw child.failure(
                    "shows %s in %s series, in place of %s in %s".formatted(total(), values.size(), total, series));
        }
    }
}
