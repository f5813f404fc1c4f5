package dev.weir.bench;

import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** {@code weir serve} with its embedded broker, an empty folder and no heap flags: how it starts, and how it idles. */
record AllInOneScenario() implements Scenario {
    /** How many idle spells it has to settle, before the one that counts. */
    private static final int SETTLING = 2;

    private record Turn(Seconds ready, double percentOfCore, long residentMib) {}

    @Override
    public String name() {
        return "all-in-one";
    }

    @Override
    public void run(Rig rig, Plan plan, Report report) throws Exception {
        Turns<Turn> turns = plan.warmingAtMost(0).take(name(), () -> turn(rig, plan.time()));
        double ready = turns.median(turn -> turn.ready().value());
        double cpu = turns.median(Turn::percentOfCore);
        double resident = turns.median(Turn::residentMib);
        report.goal("All-in-one process: first start", "ready within 5 s", "%.1f s".formatted(ready), ready <= 5);
        report.goal(
                "All-in-one process: idle",
                "under 3% of a core and 400 MiB resident",
                "%.1f%% and %.0f MiB".formatted(cpu, resident),
                cpu < 3 && resident < 400);
    }

    private Turn turn(Rig rig, Duration spell) throws Exception {
        String yaml = "kafka: {embedded: {dir: data-%s, port: %s}}".formatted(UUID.randomUUID(), Rig.freePort());
        long start = System.nanoTime();
        Weir weir = rig.serve(name(), List.of(), Weir.BOTH_ROLES, yaml);
        Seconds ready = Seconds.since(start);
        Child child = weir.child();
        Thread.sleep(SETTLING * spell.toMillis());
        Duration cpuBefore = child.cpu();
        Thread.sleep(spell.toMillis());
        Turn turn = new Turn(
                ready, 100.0 * child.cpu().minus(cpuBefore).toMillis() / spell.toMillis(), child.residentMib());
        weir.post("{\"user\":\"ada\",\"name\":\"login\"}");
        Samples.of(weir.get("/metrics/feeds?wait=true"), "activity_events_total")
                .check(child, 1, 1);
        child.stop();
        return turn;
    }
}
