package dev.weir.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The same events in a file and in a topic, and the jobs that work on them. Each is timed from its JVM's launch. */
final class Commands {
    private final Rig rig;
    private final int events;
    private final Totals totals = new Totals();
    private final Path file;
    private final Topic topic;
    private final Path config;
    private int feeds;

    Commands(Rig rig, Backlog backlog, int events) throws Exception {
        this.rig = rig;
        this.events = events;
        List<Event> all = Stream.generate(new Workload(Shape.USUAL)::next)
                .limit(events)
                .map(totals::add)
                .toList();
        file = Files.write(
                rig.file(events + ".ndjson"), all.stream().map(Event::json).toList());
        topic = rig.broker().newTopic();
        backlog.write(topic, all.stream());
        // Once the stream has been counted, a further feed must go back for its events.
        Weir weir = countAsNewFeed();
        weir.child().stop();
        config = Files.copy(weir.config(), rig.file(events + ".yaml"));
    }

    /** An aggregator starts with a feed that is new, and serves it whole. */
    Seconds backfill() throws Exception {
        long start = System.nanoTime();
        Weir weir = countAsNewFeed();
        Seconds time = Seconds.since(start);
        weir.child().stop();
        return time;
    }

    private Weir countAsNewFeed() throws Exception {
        String feed = "revenue" + ++feeds;
        Weir weir = rig.weir("aggregator", topic, Map.of(), WeirAggregator.feeds(feed));
        totals.check(weir.child(), WeirAggregator.totals(weir.json("/v1/feeds/" + feed + "?wait=true")));
        return weir;
    }

    /** To a gateway that stays up, and whose stream is {@code stored}. */
    Seconds send(Weir gateway, Topic stored) throws Exception {
        long before = rig.broker().stored(stored);
        Ended send = run(gateway.config(), "send", "activity", file.toString(), "--again");
        checkCount(send.child(), rig.broker().stored(stored) - before);
        rig.broker().trim(stored);
        return send.time();
    }

    Seconds tail() throws Exception {
        Ended tail = run(config, "tail", "activity", "--no-follow", "--json");
        try (Stream<String> lines = Files.lines(tail.child().log())) {
            checkCount(
                    tail.child(),
                    lines.filter(line -> line.startsWith("{\"partition\":") && line.contains("\"amount\":"))
                            .count());
        }
        Files.delete(tail.child().log());
        return tail.time();
    }

    Seconds test() throws Exception {
        Ended test = run(config, "test", file.toString(), "--feed", "revenue1", "--json");
        totals.check(
                test.child(),
                WeirAggregator.totals(Rig.JSON.readTree(test.child().log().toFile())));
        return test.time();
    }

    private record Ended(Child child, Seconds time) {}

    private Ended run(Path configFile, String... command) throws Exception {
        String[] arguments = Stream.concat(Stream.of(command), Stream.of("--config", configFile.toString()))
                .toArray(String[]::new);
        long start = System.nanoTime();
        Child child = rig.command(command[0], Rig.HEAP, arguments);
        child.finish();
        return new Ended(child, Seconds.since(start));
    }

    private void checkCount(Child child, long found) {
        if (found != events) {
            throw child.failure("gave " + found + " events in place of " + events);
        }
    }
}
