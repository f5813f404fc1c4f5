package dev.weir.fold;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.weir.feed.FeedId;
import dev.weir.feed.Sample;
import dev.weir.feed.Selector;
import dev.weir.feed.SeriesKey;
import dev.weir.feed.Sessions;
import dev.weir.task.Decoder;
import dev.weir.task.Encoder;
import dev.weir.task.Output;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.LongStream;

/**
 * Follows the sessions of one feed in one partition, and passes on their openings and closings. A session has the
 * labels of its first event.
 *
 * <p>They are stored as a journal: each commit appends a chunk of what changed, and when the journal is mostly out of
 * date it is replaced by the open sessions.
 */
final class OpenSessions implements Selector.Sink {
    /** Part of the stored format. */
    private static final Hasher64 HASH = Hashing.xxh3_64();

    /** About 350,000 sessions without labels. Past it, the one that has been idle longest ends early. */
    private static final long MAX_WEIGHT = 48 << 20;

    private static final int SESSION_WEIGHT = 96;
    private static final int CHUNK_BYTES = 256 << 10;

    /** In entries: what a chunk costs beyond them, and how long a journal may grow whatever is open. */
    private static final int CHUNK_COST = 16;

    private static final int SLACK = 8192;

    private static final class Session {
        final long key;
        final SeriesKey series;
        long first;
        long last;
        long touched;
        boolean changed;

        Session(long key, SeriesKey series, long first, long last) {
            this.key = key;
            this.series = series;
            this.first = first;
            this.last = last;
        }
    }

    private final StateKeys keys;
    private final FeedId feed;
    private final long gap;
    private final Gathering out;

    /** The one that has been idle longest comes first. */
    private final Long2ObjectLinkedOpenHashMap<Session> open = new Long2ObjectLinkedOpenHashMap<>();

    private final List<Session> changed = new ArrayList<>();
    private final LongArrayList closed = new LongArrayList();
    private long weight;
    private long clock;
    private long firstChunk;
    private long nextChunk;
    private long journalled;

    OpenSessions(StateKeys keys, FeedId feed, Duration gap, Gathering out, SortedMap<Long, byte[]> journal) {
        this.keys = keys;
        this.feed = feed;
        this.gap = gap.toMillis();
        this.out = out;
        if (!journal.isEmpty()) {
            firstChunk = journal.firstKey();
            nextChunk = journal.lastKey() + 1;
            restore(journal.values());
        }
    }

    /** Ends the sessions to which nothing has come for longer than the gap. The clock never goes back. */
    void advance(long now) {
        if (now > clock) {
            clock = now;
            while (!open.isEmpty() && clock - oldest().touched > gap) {
                close(oldest());
            }
        }
    }

    @Override
    public void add(SeriesKey series, Sample sample) {
        long key = HASH.hashCharsToLong(sample.text());
        long time = sample.time();
        Session session = open.get(key);
        if (session != null && time < session.first - gap) {
            // It belongs to a session that has been counted already.
            out.skip();
            return;
        }
        if (session != null && time > session.last + gap) {
            close(session);
            session = null;
        }
        if (session == null) {
            session = open(key, series, time);
            open.put(key, session);
        } else {
            open.getAndMoveToLast(key);
        }
        session.first = Math.min(session.first, time);
        session.last = Math.max(session.last, time);
        session.touched = clock;

        if (!session.changed) {
            session.changed = true;
            changed.add(session);
        }
    }

    @Override
    public void skip() {
        out.skip();
    }

    private Session open(long key, SeriesKey series, long time) {
        while (weight > MAX_WEIGHT) {
            close(oldest());
            out.overflow();
        }
        weight += SESSION_WEIGHT + series.weight();
        out.inTotal(clock);
        out.add(series, Sessions.opened());
        return new Session(key, series, time, time);
    }

    private void close(Session session) {
        open.remove(session.key);
        closed.add(session.key);
        session.changed = false;
        weight -= SESSION_WEIGHT + session.series.weight();
        out.at(session.last, session.touched);
        out.add(session.series, Sessions.closed(session.last - session.first));
    }

    private Session oldest() {
        return open.get(open.firstLongKey());
    }

    void drain(List<Output> records) {
        changed.removeIf(session -> !session.changed);
        Collection<Session> written = changed;
        journalled += closed.size() + written.size();
        if (open.isEmpty() || journalled > 3L * open.size() + SLACK) {
            for (; firstChunk < nextChunk; firstChunk++) {
                records.add(keys.record(keys.sessions(feed, firstChunk), null));
            }
            closed.clear();
            written = open.values();
            journalled = open.size();
        }
        Encoder chunk = Encoder.versioned();
        int empty = chunk.size();
        for (int i = 0; i < closed.size(); i++) {
            chunk = roomIn(chunk, records).fixed(closed.getLong(i)).flag(false);
        }
        for (Session session : written) {
            session.changed = false;
            chunk = roomIn(chunk, records).fixed(session.key).flag(true);
            session.series
                    .write(chunk)
                    .number(session.last)
                    .number(session.last - session.first)
                    .number(session.touched - session.last);
        }
        if (chunk.size() > empty) {
            append(chunk, records);
        }
        closed.clear();
        changed.clear();
    }

    private Encoder roomIn(Encoder chunk, List<Output> records) {
        if (chunk.size() < CHUNK_BYTES) {
            return chunk;
        }
        append(chunk, records);
        return Encoder.versioned();
    }

    private void append(Encoder chunk, List<Output> records) {
        records.add(keys.record(keys.sessions(feed, nextChunk++), chunk));
        journalled += CHUNK_COST;
    }

    /** The numbers of the stored chunks. */
    LongStream chunks() {
        return LongStream.range(firstChunk, nextChunk);
    }

    private void restore(Collection<byte[]> chunks) {
        Map<SeriesKey, SeriesKey> shared = new HashMap<>();
        for (byte[] chunk : chunks) {
            journalled += CHUNK_COST;
            for (Decoder in = Decoder.versioned(chunk); in.hasMore(); journalled++) {
                long key = in.fixed();
                if (in.flag()) {
                    SeriesKey series = shared.computeIfAbsent(SeriesKey.read(in), same -> same);
                    long last = in.number();
                    Session session = new Session(key, series, last - in.number(), last);
                    session.touched = last + in.number();
                    open.put(key, session);
                } else {
                    open.remove(key);
                }
            }
        }
        for (Session session : open.values().stream()
                .sorted(Comparator.comparingLong(session -> session.touched))
                .toList()) {
            open.getAndMoveToLast(session.key);
            weight += SESSION_WEIGHT + session.series.weight();
            clock = session.touched;
        }
    }
}
