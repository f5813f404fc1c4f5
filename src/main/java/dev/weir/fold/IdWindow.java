package dev.weir.fold;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.weir.task.Decoder;
import dev.weir.task.Encoder;
import dev.weir.task.Output;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The ids that one partition remembers, as 128-bit hashes in the order of their arrival. They are stored in chunks that
 * are only appended and expire whole, so a commit writes little more than its own ids.
 */
public final class IdWindow {
    /** A chunk is rewritten until it has this many ids, so that a trickle does not leave a record for each commit. */
    private static final int MIN_CHUNK = 128;

    private static final int MAX_CHUNK = 8192;

    /** The ids numbered from {@code first}, which is also its key. */
    private static final class Chunk {
        final long first;
        int size;
        long oldest = Long.MAX_VALUE;
        long newest = Long.MIN_VALUE;
        boolean changed;

        Chunk(long first) {
            this.first = first;
        }
    }

    private final StateKeys keys;
    private final HashStream128 hasher = Hashing.xxh3_128().hashStream();
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private final List<Chunk> expired = new ArrayList<>();
    private final SortedMap<Long, byte[]> restoring = new TreeMap<>();
    private @Nullable Chunk open;
    private HashQueue hashes = new HashQueue(0, 0);

    public IdWindow(StateKeys keys) {
        this.keys = keys;
    }

    /** Makes it quicker to {@link #add} these next. */
    void expect(@Nullable HashValue128[] coming) {
        for (HashValue128 hash : coming) {
            if (hash != null) {
                hashes.expect(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
            }
        }
    }

    /** Whether {@link #add} would find the event a duplicate. */
    public boolean contains(HashValue128 hash) {
        return hashes.contains(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
    }

    /** Remembers the event, and tells whether it is new. */
    public boolean add(HashValue128 hash, long received) {
        if (!hashes.add(hash.getMostSignificantBits(), hash.getLeastSignificantBits())) {
            return false;
        }
        if (open == null || open.size == MAX_CHUNK) {
            open = new Chunk(hashes.next() - 1);
            chunks.add(open);
        }
        open.size++;
        open.oldest = Math.min(open.oldest, received);
        open.newest = Math.max(open.newest, received);
        open.changed = true;
        return true;
    }

    /** What an event is known by. Part of the stored format. */
    public HashValue128 hash(byte @Nullable [] key, String name, String id) {
        return hasher.reset()
                .putByteArray(key == null ? new byte[0] : key)
                .putString(name)
                .putString(id)
                .get();
    }

    /** Forgets whole chunks, while at least {@code max} ids remain or all of a chunk's arrived before the cutoff. */
    public void expire(long cutoff, int max) {
        for (Chunk chunk = chunks.peek();
                chunk != null && (chunk.newest < cutoff || hashes.size() - chunk.size >= max);
                chunk = chunks.peek()) {
            hashes.dropOldest(chunk.size);
            expired.add(chunks.remove());
            if (chunks.isEmpty()) {
                open = null;
            }
        }
    }

    /** When the oldest remembered id arrived. */
    OptionalLong oldest() {
        return chunks.isEmpty() ? OptionalLong.empty() : OptionalLong.of(chunks.getFirst().oldest);
    }

    public void drain(List<Output> out) {
        expired.forEach(chunk -> out.add(keys.record(keys.key(StateKeys.IDS).number(chunk.first), null)));
        expired.clear();
        for (Iterator<Chunk> newest = chunks.descendingIterator(); newest.hasNext(); ) {
            Chunk chunk = newest.next();
            if (!chunk.changed) {
                break;
            }
            chunk.changed = false;
            Encoder value = Encoder.versioned()
                    .number(chunk.oldest)
                    .number(chunk.newest)
                    .number(chunk.size);
            for (long number = chunk.first; number < chunk.first + chunk.size; number++) {
                value.fixed(hashes.high(number)).fixed(hashes.low(number));
            }
            out.add(keys.record(keys.key(StateKeys.IDS).number(chunk.first), value));
        }
        if (open != null && open.size >= MIN_CHUNK) {
            open = null;
        }
    }

    public void restore(long first, byte @Nullable [] value) {
        restoring.compute(first, (key, old) -> value);
    }

    public void start() {
        // Sized at once, since growing would move every id again and again.
        int expected = restoring.values().stream()
                .mapToInt(value -> value.length / (2 * Long.BYTES))
                .sum();
        hashes = new HashQueue(restoring.isEmpty() ? 0 : restoring.firstKey(), expected);
        restoring.forEach((first, value) -> {
            Decoder in = Decoder.versioned(value);
            Chunk chunk = new Chunk(first);
            chunk.oldest = in.number();
            chunk.newest = in.number();
            chunk.size = in.count();
            for (int i = 0; i < chunk.size; i++) {
                if (!hashes.add(in.fixed(), in.fixed()) || hashes.next() != first + i + 1) {
                    throw Decoder.damaged();
                }
            }
            chunks.add(chunk);
        });
        restoring.clear();
    }
}
