package dev.weir.fold;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.weir.task.Decoder;
import dev.weir.task.Encoder;
import dev.weir.task.Output;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongHash;
import it.unimi.dsi.fastutil.longs.LongOpenCustomHashSet;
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

    /** A million ids outgrow the CPU's caches. Reads that depend on nothing wait for memory side by side. */
    private static final class Index extends LongOpenCustomHashSet {
        private static final long serialVersionUID = 1;

        /** Only keeps the compiler from dropping the reads. */
        @SuppressWarnings("UnusedVariable")
        long touched;

        Index(LongHash.Strategy strategy) {
            super(strategy);
        }

        void touch(long entry) {
            touched += key[HashCommon.mix(strategy.hashCode(entry)) & mask];
        }
    }

    private final StateKeys keys;
    private final HashStream128 hasher = Hashing.xxh3_128().hashStream();
    private final Deque<Chunk> chunks = new ArrayDeque<>();
    private final List<Chunk> expired = new ArrayList<>();
    private final SortedMap<Long, byte[]> restoring = new TreeMap<>();
    private @Nullable Chunk open;

    /** Both halves of each hash, at its number modulo the capacity. */
    private long[] ring = new long[64];

    private long firstNumber;
    private long nextNumber;

    /** An entry is 32 bits of a hash and 32 of its number, so that only a likely match costs a look at the ring. */
    private final Index index = new Index(new LongHash.Strategy() {
        @Override
        public int hashCode(long entry) {
            return (int) (entry >>> 32);
        }

        @Override
        public boolean equals(long a, long b) {
            // The set tells an empty place by comparing with 0, which no entry is.
            return hashCode(a) == hashCode(b)
                    && (a == b || (ring[place(a)] == ring[place(b)] && ring[place(a) + 1] == ring[place(b) + 1]));
        }
    });

    public IdWindow(StateKeys keys) {
        this.keys = keys;
    }

    /** Makes it quicker to {@link #add} these next. */
    void expect(@Nullable HashValue128[] hashes) {
        for (HashValue128 hash : hashes) {
            if (hash != null) {
                index.touch(entry(hash.getMostSignificantBits(), 0));
            }
        }
    }

    /** Whether {@link #add} would find the event a duplicate. */
    public boolean contains(HashValue128 hash) {
        return index.contains(propose(hash.getMostSignificantBits(), hash.getLeastSignificantBits()));
    }

    /** Remembers the event, and tells whether it is new. */
    public boolean add(HashValue128 hash, long received) {
        if (!append(hash.getMostSignificantBits(), hash.getLeastSignificantBits())) {
            return false;
        }
        if (open == null || open.size == MAX_CHUNK) {
            open = new Chunk(nextNumber - 1);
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

    private boolean append(long high, long low) {
        boolean added = index.add(propose(high, low));
        nextNumber += added ? 1 : 0;
        return added;
    }

    /** Puts the hash in the ring's next free place, where the index can compare it, and gives its entry. */
    private long propose(long high, long low) {
        if (nextNumber - firstNumber == ring.length / 2) {
            grow();
        }
        ring[place(nextNumber)] = high;
        ring[place(nextNumber) + 1] = low;
        return entry(nextNumber);
    }

    private void grow() {
        long[] old = ring;
        ring = new long[old.length * 2];
        for (long number = firstNumber; number < nextNumber; number++) {
            System.arraycopy(old, (int) (number * 2) & (old.length - 1), ring, place(number), 2);
        }
    }

    private int place(long number) {
        return (int) (number * 2) & (ring.length - 1);
    }

    private long entry(long number) {
        return entry(ring[place(number)], number);
    }

    private static long entry(long high, long number) {
        return ((high | 1) << 32) | (number & 0xFFFF_FFFFL);
    }

    /** Forgets whole chunks, while at least {@code max} ids remain or all of a chunk's arrived before the cutoff. */
    public void expire(long cutoff, int max) {
        for (Chunk chunk = chunks.peek();
                chunk != null && (chunk.newest < cutoff || nextNumber - firstNumber - chunk.size >= max);
                chunk = chunks.peek()) {
            for (int i = 0; i < chunk.size; i++) {
                index.touch(entry(firstNumber + i));
            }
            for (int i = 0; i < chunk.size; i++) {
                index.remove(entry(firstNumber++));
            }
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
                value.fixed(ring[place(number)]).fixed(ring[place(number) + 1]);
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
        firstNumber = restoring.isEmpty() ? 0 : restoring.firstKey();
        nextNumber = firstNumber;
        // Sized at once, since growing would move every id again and again.
        int expected = restoring.values().stream()
                .mapToInt(value -> value.length / (2 * Long.BYTES))
                .sum();
        ring = new long[2 * HashCommon.nextPowerOfTwo(expected + 32)];
        index.ensureCapacity(expected);
        restoring.forEach((first, value) -> {
            Decoder in = Decoder.versioned(value);
            Chunk chunk = new Chunk(first);
            chunk.oldest = in.number();
            chunk.newest = in.number();
            chunk.size = in.count();
            for (int i = 0; i < chunk.size; i++) {
                if (!append(in.fixed(), in.fixed()) || nextNumber != first + i + 1) {
                    throw Decoder.damaged();
                }
            }
            chunks.add(chunk);
        });
        restoring.clear();
    }
}
