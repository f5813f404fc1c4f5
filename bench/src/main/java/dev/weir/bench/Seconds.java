package dev.weir.bench;

/** A turn that is only timed. */
record Seconds(double value) {
    static Seconds since(long start) {
        return new Seconds(Plan.since(start).toNanos() / 1e9);
    }

    @Override
    public String toString() {
        return "%.4f s".formatted(value);
    }
}
