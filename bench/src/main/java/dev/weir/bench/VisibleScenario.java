package dev.weir.bench;

import java.time.Duration;
import java.util.concurrent.FutureTask;

/**
 * From acknowledged to visible in the scrape, in one process with both roles and the built-in feeds. Full load is the
 * rate at which it both acknowledges and counts events.
 */
record VisibleScenario() implements Scenario {
    private static final int CONNECTIONS = 64;

    /** A paced load that falls further short than this was not half of full load. */
    private static final double KEPT_PACE = 0.95;

    private record Turn(Result load, Duration p99) {
        @Override
        public String toString() {
            return "p99 %s ms at %s".formatted(p99.toMillis(), load);
        }
    }

    @Override
    public String name() {
        return "visible";
    }

    @Override
    public void run(Rig rig, Plan plan, Report report) throws Exception {
        Topic topic = rig.broker().newTopic();
        Weir weir = rig.weir(Weir.BOTH_ROLES, topic, Gateway.SETTINGS, WeirAggregator.feeds("revenue") + Probes.FEED);
        Child child = weir.child();
        Traffic traffic = Traffic.of(Traffic.Route.events("activity"), Shape.USUAL, 100);
        Plan brief = plan.dividedBy(2);
        double full = brief.take("full load", () -> {
                    long before = counted(weir);
                    Duration cpuBefore = child.cpu();
                    long start = System.nanoTime();
                    Result load = new HttpLoad(traffic, CONNECTIONS).run(child, weir.ingestPort(), brief.time());
                    traffic.checkCount(child, load, counted(weir) - before);
                    Result result = new Result(
                            load.events(), Plan.since(start), child.cpu().minus(cpuBefore));
                    rig.broker().trim(topic);
                    return result;
                })
                .median(Result::perSecond);
        Probes probes = new Probes(weir);
        Turns<Turn> turns = plan.warmingAtMost(1).take("half load", () -> {
            long before = counted(weir) - probes.posted();
            FutureTask<Result> load = Probes.background(
                    () -> new HttpLoad(traffic, CONNECTIONS, full / 2).run(child, weir.ingestPort(), plan.time()));
            Duration p99 = probes.p99(plan.time());
            Result paced = load.get();
            traffic.checkCount(child, paced, counted(weir) - probes.posted() - before);
            rig.broker().trim(topic);
            return new Turn(paced, p99);
        });
        double p99 = turns.median(turn -> turn.p99().toNanos() / 1e9);
        double rate = turns.median(turn -> turn.load().perSecond());
        report.goal(
                "From acknowledged to visible in the scrape, at half of full load",
                "p99 under 1 s",
                "p99 %.2f s at %,.0f of %,.0f events/s".formatted(p99, rate, full),
                p99 < 1 && rate >= KEPT_PACE * full / 2);
    }

    private static long counted(Weir weir) throws Exception {
        return Samples.of(weir.get("/metrics/feeds?wait=true"), "activity_events_total")
                .total();
    }
}
