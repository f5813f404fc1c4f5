package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.cli.RejectedEvents.Entry;
import dev.weir.event.InvalidEvent;
import dev.weir.event.InvalidEvent.Reason;
import dev.weir.event.JsonIndex;
import dev.weir.event.JsonScanner;
import dev.weir.ingest.Batch;
import dev.weir.ingest.Dialect;
import dev.weir.ingest.Protocol;
import dev.weir.ingest.Times;
import dev.weir.ingest.events.JsonEvents;
import dev.weir.ingest.otlp.Otlp;
import dev.weir.ingest.segment.SegmentCalls;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A rejected event, put so that the protocol which brought it reads it again.
 *
 * @param idempotencyKey stands in for an id that the protocol had made of the whole request
 */
record Resending(Protocol protocol, byte[] body, @Nullable String idempotencyKey) {
    /** A rejection does not name its protocol, but its message begins with a place that only one protocol writes. */
    private static final Pattern PLACE =
            Pattern.compile("(?<call>the call|batch\\[\\d+])|(?<log>log record \\d+)|(?<point>data point \\d+)");

    /** Such a data point was rejected while it was being written, so its text may lack its buckets or its run. */
    private static final Set<String> HALF_WRITTEN = Set.of(Reason.BAD_VALUE.word(), Reason.BAD_KIND.word());

    /** Events that a protocol has already made, with their fields in its places. */
    private record Made(Dialect dialect) implements Protocol {
        @Override
        public void decode(byte[] body, Batch batch) {
            new JsonEvents().decode(body, batch);
        }
    }

    /** For an arrival at {@code now}. Empty if the rejection does not hold the whole event. */
    static Optional<Resending> of(Entry entry, long now) {
        String event = entry.event();
        if (event == null || entry.truncated()) {
            return Optional.empty();
        }
        Matcher place = PLACE.matcher(entry.message());
        if (!place.lookingAt()) {
            return Optional.of(new Resending(new JsonEvents(), event.getBytes(UTF_8), null));
        }
        if (place.group("call") != null) {
            return Optional.of(call(event, now - entry.received()));
        }
        Otlp.Signal signal = place.group("log") != null ? Otlp.Signal.LOGS : Otlp.Signal.METRICS;
        return signal == Otlp.Signal.METRICS && HALF_WRITTEN.contains(entry.reason())
                ? Optional.empty()
                : Optional.of(new Resending(
                        new Made(new Otlp(signal, false).dialect()), event.getBytes(UTF_8), place.group()));
    }

    /** In a batch that is sent as much later as it arrives later, so that the call's clock is corrected as before. */
    private static Resending call(String call, long delay) {
        long sent = sentAt(call.getBytes(UTF_8));
        String tail = sent == Times.UNREADABLE ? "" : ",\"sentAt\":\"" + Instant.ofEpochMilli(sent + delay) + '"';
        return new Resending(new SegmentCalls(null), ("{\"batch\":[" + call + "]" + tail + "}").getBytes(UTF_8), null);
    }

    private static long sentAt(byte[] call) {
        try {
            JsonIndex json = new JsonScanner().scanWhole(call, 0, call.length);
            int node = json.member(JsonIndex.ROOT, "sentAt");
            return node == JsonIndex.NONE ? Times.UNREADABLE : Times.millis(json, node, ZoneOffset.UTC);
        } catch (InvalidEvent rejectedAgain) {
            return Times.UNREADABLE;
        }
    }
}
