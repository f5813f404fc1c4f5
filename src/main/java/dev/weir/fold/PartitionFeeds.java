package dev.weir.fold;

import dev.weir.event.Event;
import dev.weir.event.EventReader;
import dev.weir.event.TopicNames;
import dev.weir.feed.Catalog;
import dev.weir.feed.FeedId;
import dev.weir.feed.Progress;
import dev.weir.task.Decoder;
import dev.weir.task.Encoder;
import dev.weir.task.Output;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The feeds on one partition, each at its own offset. Those that are level with the head reader take its events; those
 * that are behind share a second reader until they reach it.
 */
final class PartitionFeeds {
    private final StateKeys keys;
    private final EventReader reader;
    private final int partition;

    /** Of every revision that has read this partition, the paused ones too. */
    private final Map<FeedId, Progress> saved = new LinkedHashMap<>();

    private final Map<FeedId, SortedMap<Long, byte[]>> journals = new HashMap<>();
    private final Map<FeedId, FeedFold> folds = new LinkedHashMap<>();
    private final List<FeedFold> level = new ArrayList<>();
    private final List<FeedFold> behind = new ArrayList<>();

    private final List<Output> deletions = new ArrayList<>();
    private boolean forgot;

    PartitionFeeds(StateKeys keys, EventReader reader, int partition) {
        this.keys = keys;
        this.reader = reader;
        this.partition = partition;
    }

    void restoreOffsets(Decoder in) {
        saved.clear();
        for (int left = in.count(); left > 0; left--) {
            saved.put(FeedId.read(in), Progress.read(in));
        }
    }

    void restoreSessions(FeedId feed, long chunk, byte @Nullable [] value) {
        journals.computeIfAbsent(feed, absent -> new TreeMap<>()).compute(chunk, (key, old) -> value);
    }

    /** The log has lost its end, and will give those offsets to other events. */
    void rewind(long end) {
        saved.replaceAll((feed, at) -> new Progress(at.topicId(), Math.min(at.next(), end), at.received()));
    }

    /** Counts these revisions from now on, and pauses the others. */
    void follow(List<Catalog.Revision> counted, String topicId, long head) {
        level.clear();
        behind.clear();
        for (Catalog.Revision revision : counted) {
            FeedFold fold = folds.computeIfAbsent(revision.id(), id -> {
                Progress reported = saved.getOrDefault(id, Progress.NONE);
                Progress from = reported.topicId().equals(topicId)
                        ? reported
                        : new Progress(topicId, revision.start().offset(topicId, partition), reported.received());
                return new FeedFold(
                        revision,
                        reader,
                        keys,
                        reported,
                        from,
                        Objects.requireNonNullElseGet(journals.remove(id), TreeMap::new));
            });
            (fold.next() < head ? behind : level).add(fold);
        }
    }

    /** Deletes the offsets and open sessions of dropped revisions. */
    void forget(Predicate<FeedId> dropped) {
        for (FeedId id : Stream.of(saved, folds, journals)
                .flatMap(known -> known.keySet().stream())
                .distinct()
                .filter(dropped)
                .toList()) {
            FeedFold fold = folds.remove(id);
            SortedMap<Long, byte[]> journal = Objects.requireNonNullElseGet(journals.remove(id), TreeMap::new);
            (fold != null ? fold.chunks() : journal.keySet().stream().mapToLong(Long::longValue))
                    .forEach(chunk -> deletions.add(keys.record(keys.sessions(id, chunk), null)));
            forgot |= saved.remove(id) != null;
        }
    }

    /** Feed by feed, which keeps each one's code and tables in the CPU's caches. */
    void accept(List<Event> events, long now) {
        for (FeedFold fold : level) {
            for (int i = 0; i < events.size(); i++) {
                fold.accept(events.get(i), now);
            }
        }
    }

    void advance(long head) {
        level.forEach(fold -> fold.advance(head));
    }

    /** Only a feed that has read all there is may go by the wall clock. */
    void elapse(long now) {
        level.forEach(fold -> fold.elapse(now));
    }

    OptionalLong behind() {
        return behind.isEmpty()
                ? OptionalLong.empty()
                : behind.stream().mapToLong(FeedFold::next).min();
    }

    void replay(Event event, long now) {
        for (int i = 0; i < behind.size(); i++) {
            behind.get(i).accept(event, now);
        }
    }

    void replayed(long next, long head) {
        behind.forEach(fold -> fold.advance(Math.min(next, head)));
        if (next >= head) {
            level.addAll(behind);
            behind.clear();
        }
    }

    boolean moved() {
        return forgot || !deletions.isEmpty() || folds.values().stream().anyMatch(FeedFold::moved);
    }

    long weight() {
        long weight = 0;
        for (FeedFold fold : folds.values()) {
            weight += fold.weight();
        }
        return weight;
    }

    /** Adds the partials to {@code out}, and every feed's offset to the partition's head record. */
    void drain(TopicNames topics, List<Output> out, Encoder head) {
        out.addAll(deletions);
        deletions.clear();
        forgot = false;
        folds.forEach((id, fold) -> {
            fold.drain(topics, partition, out);
            saved.put(id, fold.progress());
        });
        head.number(saved.size());
        saved.forEach((id, progress) -> progress.write(id.write(head)));
    }
}
