package dev.weir.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Ingest of other inputs than the usual one. One process of each gateway takes them all, so each warms it for the rest. */
record InputsScenario() implements Scenario {
    private static final String WIDE = "wide";
    private static final int WIDE_PARTITIONS = 10 * Broker.PARTITIONS;

    private record Input(String title, Traffic traffic, int connections) {
        static Input of(Shape shape, int eventsPerRequest) {
            return new Input(shape.title, Traffic.of(Traffic.Route.events("activity"), shape, eventsPerRequest), 64);
        }
    }

    @Override
    public String name() {
        return "inputs";
    }

    @Override
    public void run(Rig rig, Plan whole, Report report) throws Exception {
        Plan plan = whole.dividedBy(3).warmingAtMost(1);
        Traffic usual = Input.of(Shape.USUAL, 100).traffic();
        List<Input> inputs = List.of(
                Input.of(Shape.SMALL, 100),
                Input.of(Shape.LARGE, 5),
                Input.of(Shape.NON_ASCII, 100),
                Input.of(Shape.DEEP, 100),
                Input.of(Shape.HOT_KEY, 100),
                new Input("1 connection", usual, 1),
                new Input("1,000 connections", usual, 1000),
                new Input(
                        WIDE_PARTITIONS + " partitions", Traffic.of(Traffic.Route.events(WIDE), Shape.USUAL, 100), 64));
        Gateway weir = Gateway.weir(rig, "streams: {%s: {partitions: %s}}".formatted(WIDE, WIDE_PARTITIONS));
        Gateway plain = PlainGateway.start(rig);
        rig.broker().create(plain.activity().sibling(WIDE), WIDE_PARTITIONS);
        Map<String, Callable<Result>> entrants = new LinkedHashMap<>();
        for (Input input : inputs) {
            for (Gateway gateway : List.of(weir, plain)) {
                entrants.put(
                        entrant(gateway, input),
                        () -> gateway.turn(rig.broker(), input.traffic(), input.connections(), plan.time()));
            }
        }
        Map<String, Turns<Result>> results = plan.take(entrants);
        report.turns(name() + ", events a second", results, Result::perSecond);
        for (Input input : inputs) {
            Turns<Result> ours = results.get(entrant(weir, input));
            Turns<Result> theirs = results.get(entrant(plain, input));
            report.other(
                    "Ingest, " + input.title(),
                    IngestScenario.figures(ours),
                    plain.name() + ": " + IngestScenario.figures(theirs),
                    ours.median(Result::perSecond) / theirs.median(Result::perSecond));
        }
    }

    private static String entrant(Gateway gateway, Input input) {
        return gateway.name() + ", " + input.title();
    }
}
