package dev.weir.fold;

import dev.weir.event.Event;
import dev.weir.event.EventReader;
import dev.weir.event.TopicNames;
import dev.weir.feed.Catalog;
import dev.weir.feed.Feed;
import dev.weir.feed.FeedId;
import dev.weir.feed.FeedKey;
import dev.weir.feed.Progress;
import dev.weir.feed.Selector;
import dev.weir.feed.Sessions;
import dev.weir.task.Output;
import java.util.List;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One revision's share of the work on one partition. */
final class FeedFold {
    private final FeedId id;
    private final Predicate<Event> where;
    private final BiConsumer<Event, Selector.Sink> select;
    private final Gathering gathering;
    private final @Nullable OpenSessions sessions;
    private final Selector.Sink sink;

    private String topicId;
    private long next;
    private long received;
    private Progress reported;

    /** {@code reported} is the progress that merge has been sent, and {@code from} where to go on. */
    FeedFold(
            Catalog.Revision revision,
            EventReader reader,
            StateKeys keys,
            Progress reported,
            Progress from,
            SortedMap<Long, byte[]> journal) {
        Feed feed = revision.feed();
        this.id = revision.id();
        this.where = feed.where().bind(reader);
        this.select = feed.selector().bind(reader);
        this.gathering = new Gathering(feed);
        this.sessions = feed.selector().measure().orElse(null) instanceof Sessions measure
                ? new OpenSessions(keys, id, measure.gap(), gathering, journal)
                : null;
        this.sink = sessions != null ? sessions : gathering;
        this.reported = reported;
        this.topicId = from.topicId();
        this.next = from.next();
        this.received = from.received();
    }

    long next() {
        return next;
    }

    /** Ignores an event before its own offset. None is taken to have arrived after {@code now}. */
    void accept(Event event, long now) {
        if (event.offset() < next) {
            return;
        }
        long arrival = Math.min(event.received(), now);
        received = Math.max(received, arrival);
        elapse(arrival);
        if (where.test(event)) {
            gathering.at(event.time(), event.received());
            select.accept(event, sink);
        }
    }

    void advance(long offset) {
        next = Math.max(next, offset);
    }

    void elapse(long now) {
        if (sessions != null) {
            sessions.advance(now);
        }
    }

    Progress progress() {
        return new Progress(topicId, next, received);
    }

    boolean moved() {
        return !gathering.isEmpty() || next != (topicId.equals(reported.topicId()) ? reported.next() : 0);
    }

    /** Of its journal of open sessions. */
    LongStream chunks() {
        return sessions == null ? LongStream.empty() : sessions.chunks();
    }

    long weight() {
        return gathering.weight();
    }

    void drain(TopicNames topics, int partition, List<Output> out) {
        if (!moved()) {
            return;
        }
        if (sessions != null) {
            sessions.drain(out);
        }
        reported = progress();
        byte[] key = new FeedKey.OfFeed(id).toBytes();
        for (byte[] value : gathering.drain(partition, reported)) {
            out.add(new Output(topics.partials(), TopicNames.feedPartition(id.name()), key, value));
        }
    }
}
