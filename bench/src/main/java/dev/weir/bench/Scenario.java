package dev.weir.bench;

/** One job, measured. It throws if a contender's totals are wrong. */
interface Scenario {
    String name();

    /** The rig stops what is started here. */
    void run(Rig rig, Plan plan, Report report) throws Exception;
}
