package dev.weir.event;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds places in a JSON text from an earlier text of the same shape: one that differs only in its strings, numbers,
 * booleans and nulls. An app's events have few shapes, so most texts need no parsing and no search by name. What stands
 * between their values is compared with what is known to be valid, and only the values are checked.
 *
 * <p>It is a cache of bounded size. One thread owns it.
 */
final class Shapes {
    private static final int MAX_WEIGHT = 256 << 10;
    private static final int GAP_WEIGHT = 64;
    private static final int MAX_VALUES = 256;
    private static final int MAX_SIBLINGS = 16;

    /** Of every so many strange texts it studies only the first few; then it starts again, since apps change. */
    private static final int PATIENCE = 1 << 16;

    private static final int STUDIED = 1 << 11;

    /** What stands between two values, in a tree of all the gaps that have followed one another. */
    private static final class Gap {
        final byte[] text;
        final int length;

        /** Its last bytes, which are all that most gaps have, and tell most from their siblings. */
        final int tailLength;

        final long tail;
        final long head;

        @Nullable
        Gap next;

        @Nullable
        Gap sibling;

        /** In a gap that ends a text: for each place, a mark and the distance from it. */
        int @Nullable [] places;

        Gap(byte[] bytes, int from, int to) {
            text = Arrays.copyOfRange(bytes, from, to);
            length = to - from;
            tailLength = Math.min(length, Long.BYTES);
            tail = Words.before(bytes, to, tailLength);
            head = length > Long.BYTES ? Words.at(bytes, from) : 0;
        }

        boolean isAt(byte[] bytes, int at, int limit) {
            int end = at + length;
            if (end > limit
                    || Words.before(bytes, end, tailLength) != tail
                    || (length > Long.BYTES && Words.at(bytes, at) != head)) {
                return false;
            }
            if (length > 2 * Long.BYTES && !Arrays.equals(text, 0, length, bytes, at, end)) {
                return false;
            }
            // Otherwise it may be only the start of a longer gap.
            return end == limit ? places != null : places == null && JsonText.startsScalar(bytes[end]);
        }
    }

    /** Zero, for places that are not in the text, and then where each gap of the text at hand starts. */
    private final int[] marks = new int[MAX_VALUES + 2];

    private @Nullable Gap first;
    private int weight;
    private int strange;

    /**
     * Fills {@code places} with the offsets that match those it learned, unless the shape is new.
     *
     * @throws InvalidEvent if a value is not valid JSON
     */
    boolean recall(JsonText text, int from, int[] places) throws InvalidEvent {
        byte[] bytes = text.bytes();
        int at = from;
        int count = 0;
        for (Gap gap = bytes.length < Long.BYTES ? null : first; gap != null; ) {
            if (!gap.isAt(bytes, at, text.limit())) {
                gap = gap.sibling;
                continue;
            }
            marks[++count] = at;
            int[] known = gap.places;
            if (known != null) {
                for (int i = 0; i < places.length; i++) {
                    places[i] = marks[known[2 * i]] + known[2 * i + 1];
                }
                return true;
            }
            at = text.scalar(at + gap.length);
            gap = gap.next;
        }
        return false;
    }

    /** Takes an object that fills this range of a word or more. Each place is the start or the end of a value, or negative. */
    void learn(JsonIndex json, int from, int to, int[] places) {
        if (++strange == PATIENCE) {
            forget();
        }
        byte[] bytes = json.bytes();
        if (strange > STUDIED || json.values() > MAX_VALUES) {
            return;
        }
        Gap last = null;
        int count = 1;
        marks[1] = from;
        for (int node = JsonIndex.ROOT; node < json.next(JsonIndex.ROOT); node = JsonIndex.first(node)) {
            if (!json.isContainer(node)) {
                last = after(last, bytes, marks[count], json.start(node));
                if (last == null) {
                    return;
                }
                marks[++count] = json.end(node);
            }
        }
        last = after(last, bytes, marks[count], to);
        if (last != null) {
            last.places = relative(places, count + 1);
            weight += 2 * Integer.BYTES * places.length;
        }
    }

    /** Finds or adds the gap that has these bytes; null if there is no room for it. */
    private @Nullable Gap after(@Nullable Gap before, byte[] bytes, int from, int to) {
        Gap youngest = null;
        int siblings = 0;
        for (Gap gap = before == null ? first : before.next; gap != null; gap = gap.sibling) {
            if (Arrays.equals(gap.text, 0, gap.length, bytes, from, to)) {
                return gap;
            }
            youngest = gap;
            siblings++;
        }
        if (siblings == MAX_SIBLINGS || weight + GAP_WEIGHT + to - from > MAX_WEIGHT) {
            return null;
        }
        weight += GAP_WEIGHT + to - from;
        Gap gap = new Gap(bytes, from, to);
        if (youngest != null) {
            youngest.sibling = gap;
        } else if (before != null) {
            before.next = gap;
        } else {
            first = gap;
        }
        return gap;
    }

    /** A value starts at the end of one gap, and ends at the start of the next. */
    private int[] relative(int[] places, int count) {
        int[] relative = new int[2 * places.length];
        for (int i = 0; i < places.length; i++) {
            int found = Arrays.binarySearch(marks, 1, count, places[i]);
            int mark = found >= 0 ? found : -found - 2;
            relative[2 * i] = mark;
            relative[2 * i + 1] = places[i] - marks[mark];
        }
        return relative;
    }

    void forget() {
        first = null;
        weight = 0;
        strange = 0;
    }
}
