package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/**
 * An aggregator with the built-in feeds, 100,000 series and many ids is stopped and started. Meanwhile each partition
 * gets a new event and an old one again. The time runs from the launch until a scrape shows that they are dealt with.
 */
record RestartScenario() implements Scenario {
    private static final int IDS = 1_000_000;

    /** More than a partition has users, so that every series is there. */
    private static final int FEWEST_IDS = Workload.USERS / 5;

    private record Turn(Seconds ready, Seconds serving) {}

    /** A partition's events: those of each of its users together, so that filling it changes each series once. */
    private record History(int partition, List<Event> users, int ids) {
        Event event(long number) {
            return users.get((int) (number * users.size() / ids % users.size())).withId(new UUID(partition, number));
        }
    }

    @Override
    public String name() {
        return "restart";
    }

    @Override
    public void run(Rig rig, Plan plan, Report report) throws Exception {
        int ids = Math.max(FEWEST_IDS, Math.min(IDS, plan.events()));
        List<History> histories = new ArrayList<>();
        new Workload(Shape.SMALL)
                .events().stream()
                        .collect(Collectors.groupingBy(event ->
                                Utils.toPositive(Utils.murmur2(event.user().getBytes(UTF_8))) % Broker.PARTITIONS))
                        .forEach((partition, users) -> histories.add(new History(partition, users, ids)));
        Topic topic = rig.broker().newTopic();
        Backlog backlog = new Backlog(rig);
        backlog.write(
                topic,
                LongStream.range(0, ids)
                        .boxed()
                        .flatMap(number -> histories.stream().map(history -> history.event(number))));
        Callable<Weir> launch = () -> rig.weir("aggregator", topic, Map.of(), ScrapeScenario.FEEDS);
        Weir first = launch.call();
        first.get("/v1/feeds/visits?wait=true&group=");
        first.child().stop();
        AtomicLong restarts = new AtomicLong();
        Turns<Turn> turns = plan.warmingAtMost(0).take("restart", () -> {
            long restart = restarts.incrementAndGet();
            // An id from the oldest tenth: the very oldest may have made room for the new ones.
            backlog.write(
                    topic,
                    histories.stream()
                            .flatMap(history -> Stream.of(history.event(ids / 10), history.event(ids + restart))));
            long start = System.nanoTime();
            Weir weir = launch.call();
            Seconds ready = Seconds.since(start);
            String scrape = weir.get("/metrics/feeds?wait=true");
            Seconds serving = Seconds.since(start);
            Samples.of(scrape, "visits_total").check(weir.child(), Workload.USERS, Broker.PARTITIONS * (ids + restart));
            JsonNode ledger = weir.json("/v1/streams/activity?wait=true");
            if (ledger.path("duplicates").asLong() != Broker.PARTITIONS * restart) {
                throw weir.child().failure("has the ledger " + ledger + " after " + restart + " restarts");
            }
            weir.child().stop();
            return new Turn(ready, serving);
        });
        double serving = turns.median(turn -> turn.serving().value());
        report.goal(
                "Restart with a million ids in each partition and 100,000 series",
                "serving within 10 s",
                "%.1f s, ready after %.1f s%s"
                        .formatted(
                                serving,
                                turns.median(turn -> turn.ready().value()),
                                ids == IDS ? "" : ", with only %,d ids".formatted(ids)),
                serving <= 10 && ids == IDS);
    }
}
