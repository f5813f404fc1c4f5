package dev.weir.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Aggregators, each on a topic of its own, that take turns at backlogs of some shapes. */
record Aggregation(List<Aggregator> aggregators, List<Shape> shapes, int partitions) {
    /** A turn has this many times fewer events where they are large. */
    private static final int FEWER_IF_LARGE = 40;

    private record Contender(Aggregator aggregator, Topic topic, Aggregator.Running running, Totals totals) {
        /** Its CPU time runs from before the first event is written until its totals are whole. */
        Result turn(Broker broker, Backlog backlog, Workload workload, int events) throws Exception {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            Duration cpuBefore = running.child().cpu();
            long start = backlog.write(
                    topic,
                    Stream.generate(workload::next)
                            .limit(events)
                            .map(totals::add)
                            .map(event -> aggregator.takesIds()
                                    ? event.withId(new UUID(random.nextLong(), random.nextLong()))
                                    : event));
            totals.await(running);
            Result result =
                    new Result(events, Plan.since(start), running.child().cpu().minus(cpuBefore));
            broker.trim(topic);
            return result;
        }
    }

    /** Gives the turns by {@link #entrant}. */
    Map<String, Turns<Result>> run(Rig rig, Plan plan) throws Exception {
        List<Contender> contenders = new ArrayList<>();
        for (Aggregator aggregator : aggregators) {
            Topic topic = rig.broker().newTopic(partitions);
            contenders.add(
                    new Contender(aggregator, topic, aggregator.start(rig, topic, Backlog.SETTINGS), new Totals()));
        }
        Backlog backlog = new Backlog(rig);
        Map<String, Callable<Result>> entrants = new LinkedHashMap<>();
        for (Shape shape : shapes) {
            Workload workload = new Workload(shape);
            int events = shape == Shape.LARGE ? Math.max(1, plan.events() / FEWER_IF_LARGE) : plan.events();
            for (Contender contender : contenders) {
                entrants.put(
                        entrant(contender.aggregator(), shape),
                        () -> contender.turn(rig.broker(), backlog, workload, events));
            }
        }
        return plan.take(entrants);
    }

    static String entrant(Aggregator aggregator, Shape shape) {
        return aggregator.name() + (shape == Shape.USUAL ? "" : ", " + shape.title);
    }
}
