package dev.weir.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Each job at two sizes, so that growth faster than the work shows. */
record CommandsScenario() implements Scenario {
    private static final String SEND = "`weir send`";
    private static final List<String> JOBS = List.of("Backfill of a new feed", SEND, "`weir tail`", "`weir test`");

    @Override
    public String name() {
        return "commands";
    }

    @Override
    public void run(Rig rig, Plan plan, Report report) throws Exception {
        int few = Math.max(1, plan.events() / 30);
        int many = 10 * few;
        Topic stored = rig.broker().newTopic();
        Weir gateway = rig.weir("gateway", stored, Map.of(), "");
        Backlog backlog = new Backlog(rig);
        Map<String, Callable<Seconds>> entrants = new LinkedHashMap<>();
        for (int events : List.of(few, many)) {
            Commands commands = new Commands(rig, backlog, events);
            List<Callable<Seconds>> jobs =
                    List.of(commands::backfill, () -> commands.send(gateway, stored), commands::tail, commands::test);
            for (int job = 0; job < jobs.size(); job++) {
                entrants.put(JOBS.get(job) + ", " + events, jobs.get(job));
            }
        }
        // The gateway is the one process that stays up, and so the one that can be warmed.
        if (plan.warmup() > 0) {
            entrants.get(SEND + ", " + many).call();
        }
        Map<String, Turns<Seconds>> results = plan.warmingAtMost(0).take(entrants);
        for (String job : JOBS) {
            double large = results.get(job + ", " + many).median(Seconds::value);
            double small = results.get(job + ", " + few).median(Seconds::value);
            report.other(job, figures(many, large), figures(few, small), large / small);
        }
    }

    private static String figures(int events, double seconds) {
        return "%,d events: %.1f s, %,.0f a second".formatted(events, seconds, events / seconds);
    }
}
