package dev.weir.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads envelopes, finding only the paths that were asked for. Of two members with one name, the last counts. One
 * thread owns it.
 */
public final class EventReader {
    /** The Kafka key of the record. */
    public static final FieldPath KEY = FieldPath.of("key");

    private static final int NO_SLOT = -1;

    /** Far enough from overflow that windows and gaps can be added to any time. */
    private static final long MAX_TIME = 1L << 52;

    /** A place that is wanted, or that leads to one. */
    private static final class Place {
        final FieldPath.Step step;
        final byte[] name;
        Place[] below = {};
        int slot = NO_SLOT;

        Place(FieldPath.Step step) {
            this.step = step;
            this.name = step instanceof FieldPath.Member member ? member.name().getBytes(UTF_8) : new byte[0];
        }

        Place down(FieldPath.Step next) {
            return Arrays.stream(below)
                    .filter(place -> place.step.equals(next))
                    .findFirst()
                    .orElseGet(() -> {
                        below = Arrays.copyOf(below, below.length + 1);
                        below[below.length - 1] = new Place(next);
                        return below[below.length - 1];
                    });
        }
    }

    private final JsonScanner scanner = JsonScanner.forEnvelopes();
    private final Shapes shapes = new Shapes();
    private final Memo memo = new Memo();
    private final Place root = new Place(new FieldPath.Member(""));

    private int slots;

    private int keySlot = NO_SLOT;
    private final int versionSlot = slot(FieldPath.of("v"));
    private final int receivedSlot = slot(FieldPath.of("received"));
    private final int timeSlot = slot(StandardField.TIME);

    /** Asks for a path in all later reads, and gives its slot in the {@link Event}. */
    public int slot(FieldPath path) {
        if (path.equals(KEY)) {
            keySlot = keySlot == NO_SLOT ? addSlot() : keySlot;
            return keySlot;
        }
        Place place = root;
        for (FieldPath.Step step : path.steps()) {
            place = place.down(step);
        }
        if (place.slot == NO_SLOT) {
            place.slot = addSlot();
        }
        return place.slot;
    }

    public int slot(StandardField field) {
        return slot(FieldPath.of(field.word()));
    }

    /** {@code make} must depend on these slots alone: it is mostly not called again for the same values. */
    public <T> Function<Event, T> remembering(Class<T> type, int[] slots, Function<Event, T> make) {
        return memo.of(type, slots, make);
    }

    public @Nullable Event read(byte @Nullable [] key, byte[] value, long offset) {
        return read(key, ByteBuffer.wrap(value), offset);
    }

    /** Null if the value is not an envelope. */
    public @Nullable Event read(byte @Nullable [] key, ByteBuffer buffer, long offset) {
        byte[] value = buffer.array();
        int from = buffer.arrayOffset() + buffer.position();
        int to = from + buffer.remaining();
        int[] places = new int[2 * slots];
        boolean escapes;
        try {
            JsonText text = new JsonText(value, from, to, Integer.MAX_VALUE);
            escapes = shapes.recall(text, from, places)
                    ? text.hasEscapes()
                    : search(value, from, to, places).hasEscapes();
        } catch (InvalidEvent e) {
            return null;
        }
        long received = whole(value, places, receivedSlot);
        long time = whole(value, places, timeSlot);
        if (whole(value, places, versionSlot) != 1 || Math.abs(received) >= MAX_TIME || Math.abs(time) >= MAX_TIME) {
            return null;
        }
        return new Event(value, escapes, key, places, received, time, offset);
    }

    private int addSlot() {
        shapes.forget();
        return slots++;
    }

    private JsonIndex search(byte[] value, int from, int to, int[] places) throws InvalidEvent {
        JsonIndex json = scanner.scanWhole(value, from, to);
        Arrays.fill(places, Event.ABSENT);
        if (keySlot != NO_SLOT) {
            places[2 * keySlot] = Event.RECORD_KEY;
        }
        if (json.isObject(JsonIndex.ROOT) && to - from >= Long.BYTES) {
            find(json, JsonIndex.ROOT, root, places);
            shapes.learn(json, from, to, places);
        }
        return json;
    }

    /** {@link #MAX_TIME} for anything but a whole number. */
    private static long whole(byte[] value, int[] places, int slot) {
        int start = places[2 * slot];
        boolean negative = start >= 0 && value[start] == '-';
        long size = Words.digits(value, negative ? start + 1 : start, places[2 * slot + 1]);
        return size < 0 ? MAX_TIME : negative ? -size : size;
    }

    private static void find(JsonIndex json, int node, Place place, int[] places) {
        if (place.slot != NO_SLOT) {
            places[2 * place.slot] = json.start(node);
            places[2 * place.slot + 1] = json.end(node);
        }
        for (Place below : place.below) {
            int child = below.step instanceof FieldPath.Element element
                    ? json.element(node, element.index())
                    : json.member(node, below.name);
            if (child != JsonIndex.NONE) {
                find(json, child, below, places);
            }
        }
    }
}
