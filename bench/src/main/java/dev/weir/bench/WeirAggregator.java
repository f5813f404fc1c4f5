package dev.weir.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Weir with that feed, and perhaps more work beside it. It keeps its windows and its ledger too, as it always does. */
record WeirAggregator(String name, String otherFeeds, boolean takesIds) implements Aggregator {
    private static final List<String> LABELS = List.of("name", "data.country", "data.device.os", "data.device.browser");
    private static final List<String> MEASURES =
            List.of("", "sum: data.amount", "sum: data.quantity", "last: data.amount", "where: {name: checkout}");

    static WeirAggregator oneFeed() {
        return new WeirAggregator("Weir", Weir.NO_BUILT_IN_FEEDS, false);
    }

    static WeirAggregator withIdsAndBuiltInFeeds() {
        return new WeirAggregator("Weir, with ids", "", true);
    }

    static WeirAggregator twentyFeeds() {
        String others = IntStream.range(1, 20)
                .mapToObj(i -> "  feed%s: {from: activity, by: {label: %s}, %s}\n"
                        .formatted(i, LABELS.get(i % 4), MEASURES.get(i % 5)))
                .collect(Collectors.joining());
        return new WeirAggregator("Weir, 20 feeds", Weir.NO_BUILT_IN_FEEDS + others, false);
    }

    @Override
    public Running start(Rig rig, Topic topic, Map<String, String> settings) throws Exception {
        Weir weir = rig.weir("aggregator", topic, settings, feeds("revenue") + otherFeeds);
        return new Running(weir.child(), () -> {
            weir.get("/v1/feeds?wait=true&series=false");
            return totals(weir.json("/v1/feeds/revenue?wait=true"));
        });
    }

    /** The start of a config's {@code feeds}, with the count and sum under this name. */
    static String feeds(String name) {
        return "feeds:\n  " + name + ": {from: activity, by: {name: name, country: data.country}, sum: data.amount}\n";
    }

    static Map<String, Total> totals(JsonNode feed) {
        Map<String, Total> totals = new HashMap<>();
        for (JsonNode series : feed.path("series")) {
            totals.put(
                    Aggregator.series(
                            series.at("/labels/name").asText(),
                            series.at("/labels/country").asText()),
                    new Total(
                            series.path("count").asLong(), series.path("value").asDouble()));
        }
        return totals;
    }
}
