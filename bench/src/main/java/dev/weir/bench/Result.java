package dev.weir.bench;

import java.time.Duration;

/**
 * One turn of work on events.
 *
 * @param cpu of the contender's whole process
 * @param p99 of requests; zero where there are none
 * @param refused requests that were not answered with 200
 */
record Result(long events, Duration elapsed, Duration cpu, Duration p99, long refused) {
    Result(long events, Duration elapsed, Duration cpu) {
        this(events, elapsed, cpu, Duration.ZERO, 0);
    }

    double perSecond() {
        return events * 1e9 / elapsed.toNanos();
    }

    double perCpuSecond() {
        return events * 1e9 / cpu.toNanos();
    }

    double p99Millis() {
        return p99.toNanos() / 1e6;
    }

    @Override
    public String toString() {
        return "%,.0f a second, %,.0f a CPU-second".formatted(perSecond(), perCpuSecond());
    }
}
