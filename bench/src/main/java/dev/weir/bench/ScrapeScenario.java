package dev.weir.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Reads of a count with one series for each user, in an aggregator of 10,000 series and in one of 100,000. */
record ScrapeScenario() implements Scenario {
    private static final int MANY = Workload.USERS;
    private static final int FEW = MANY / 10;

    /** A turn repeats a read until it has covered this many series, so that both aggregators get as warm. */
    private static final int SERIES_A_TURN = 2 * MANY;

    private static final String SCRAPE = "/metrics/feeds";

    /** @param counts which events the answer must count, each in a series of its own unless they are {@code grouped} */
    private record Query(String parameters, Predicate<Event> counts, boolean grouped) {
        String path() {
            return "/v1/feeds/visits" + parameters;
        }

        void check(Child child, List<Event> events, JsonNode answer) {
            List<Event> counted = events.stream().filter(counts).toList();
            long series = counted.stream()
                    .map(grouped ? Event::country : Event::user)
                    .distinct()
                    .count();
            Map<String, Double> values = new HashMap<>();
            answer.path("series")
                    .forEach(one -> values.put(
                            one.path("labels").toString(), one.path("value").asDouble()));
            new Samples(values).check(child, (int) series, counted.size());
        }
    }

    private static final List<Query> QUERIES = List.of(
            new Query("", event -> true, false),
            new Query("?label.country=DE", event -> event.country().equals("DE"), false),
            new Query("?range=15m&step=1m", event -> true, false),
            new Query("?range=15m&group=country", event -> true, true));

    /** A config whose feed {@code visits} has a series for each user. */
    static final String FEEDS =
            "feeds:\n  visits: {from: activity, by: {user: user, country: data.country}, max_series: %s}\n"
                    .formatted(2 * MANY);

    @Override
    public String name() {
        return "scrape";
    }

    @Override
    public void run(Rig rig, Plan plan, Report report) throws Exception {
        Backlog backlog = new Backlog(rig);
        List<Event> all = new Workload(Shape.USUAL).events();
        Map<String, Callable<Seconds>> entrants = new LinkedHashMap<>();
        for (int series : List.of(FEW, MANY)) {
            List<Event> events = all.subList(0, series);
            Topic topic = rig.broker().newTopic();
            backlog.write(topic, events.stream());
            Weir weir = rig.weir("aggregator", topic, Map.of(), FEEDS + Weir.NO_BUILT_IN_FEEDS);
            weir.get("/v1/feeds/visits?wait=true&group=");
            entrants.put(series + " " + SCRAPE, () -> {
                Read read = read(weir, SCRAPE, series);
                Samples.of(read.body(), "visits_total").check(weir.child(), series, series);
                return read.mean();
            });
            for (Query query : QUERIES) {
                entrants.put(series + " " + query.path(), () -> {
                    Read read = read(weir, query.path(), series);
                    query.check(weir.child(), events, Rig.JSON.readTree(read.body()));
                    return read.mean();
                });
            }
        }
        Map<String, Turns<Seconds>> results = plan.warmingAtMost(2).take(entrants);
        double many = results.get(MANY + " " + SCRAPE).median(Seconds::value);
        double few = results.get(FEW + " " + SCRAPE).median(Seconds::value);
        report.goal(
                "A scrape of 100,000 series",
                "under 0.5 s, and 12x at most that of 10,000",
                "%.3f s, %.1fx the %.3f s of 10,000".formatted(many, many / few, few),
                many < 0.5 && many <= 12 * few);
        for (Query query : QUERIES) {
            double large = results.get(MANY + " " + query.path()).median(Seconds::value);
            double small = results.get(FEW + " " + query.path()).median(Seconds::value);
            report.other(
                    "`" + query.path() + "`",
                    "100,000 series: %.3f s".formatted(large),
                    "10,000: %.3f s".formatted(small),
                    large / small);
        }
    }

    private record Read(Seconds mean, String body) {}

    private static Read read(Weir weir, String path, int series) throws Exception {
        int times = SERIES_A_TURN / series;
        String body = "";
        long start = System.nanoTime();
        for (int count = 0; count < times; count++) {
            body = weir.get(path);
        }
        return new Read(new Seconds(Seconds.since(start).value() / times), body);
    }
}
