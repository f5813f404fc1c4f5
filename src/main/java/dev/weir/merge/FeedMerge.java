package dev.weir.merge;

import dev.weir.event.TopicNames;
import dev.weir.feed.Accrual;
import dev.weir.feed.Catalog;
import dev.weir.feed.Feed;
import dev.weir.feed.FeedId;
import dev.weir.feed.FeedKey;
import dev.weir.feed.FeedStatus;
import dev.weir.feed.FeedTable;
import dev.weir.feed.Measure;
import dev.weir.feed.Partial;
import dev.weir.feed.Progress;
import dev.weir.feed.SeriesKey;
import dev.weir.feed.Tally;
import dev.weir.feed.Windows;
import dev.weir.task.Output;
import it.unimi.dsi.fastutil.longs.LongIterator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Adds partials to one revision's totals and windows. */
final class FeedMerge {
    private static final long FURTHEST_AHEAD = Duration.ofHours(1).toMillis();

    private static final int ERASED_AT_ONCE = 50_000;

    private final FeedId id;
    private final Cells cells = new Cells();
    private final Map<Integer, Progress> progress = new HashMap<>();
    private @Nullable Admission admission;
    private long skipped;
    private long overflow;
    private boolean moved;

    FeedMerge(FeedId id) {
        this.id = id;
    }

    void restore(FeedKey.Cell cell, byte @Nullable [] value) {
        cells.table().put(cell.series(), cell.window(), value);
    }

    void restore(FeedStatus status) {
        skipped = status.skipped();
        overflow = status.overflow();
        progress.putAll(status.progress());
    }

    void add(Partial partial, Feed feed, Catalog catalog, long now) {
        if (admission == null) {
            admission = new Admission(feed, cells);
        }
        long earliest = feed.windows().earliest(now, feed.windows().keep());
        for (Partial.Piece piece : partial.pieces()) {
            if (admission.clashes(piece.series(), catalog)) {
                skipped += piece.events();
            } else {
                boolean kept = piece.window() >= earliest && piece.window() <= now + FURTHEST_AHEAD;
                add(piece, kept, feed, admission, Math.min(piece.received(), now));
            }
        }
        partial.trailer().ifPresent(trailer -> {
            progress.put(trailer.partition(), trailer.progress());
            skipped += trailer.skipped();
            overflow += trailer.overflow();
        });
        moved = true;
    }

    /** Over the byte budget a known series keeps its total, so its counter goes on, but its windows overflow. */
    private void add(Partial.Piece piece, boolean kept, Feed feed, Admission room, long received) {
        SeriesKey series = piece.series();
        Measure measure = feed.selector().measure(series);
        boolean admitted = cells.contains(series) || admit(series, feed, room, received);
        SeriesKey total = admitted ? series : room.overflowOf(series);
        SeriesKey window = kept && room.isOverBudget() ? room.overflowOf(series) : total;
        boolean dropped = kept && room.isFarOverBudget();
        boolean overflows = dropped || !window.equals(series);
        if (overflows) {
            overflow += piece.events();
        }
        if (admitted || measure.mixes()) {
            Tally tally = cells.row(total, measure, received).total;
            Accrual.Gain gain = tally instanceof Accrual runs
                    ? runs.absorb(piece.tally(), piece.events(), () -> room.standIns(total))
                    : new Accrual.Gain(tally.absorb(piece.tally()), 0);
            overflow += overflows ? 0 : gain.missed();
            if (kept && !dropped) {
                cells.addToWindow(window, measure, received, piece.window(), gain.window());
            }
        }
    }

    private boolean admit(SeriesKey series, Feed feed, Admission room, long received) {
        // A published total that retired would start again from zero at its reader.
        if (!room.admit(series, received, feed.publish().isEmpty())) {
            return false;
        }
        Measure measure = feed.selector().measure(series);
        cells.row(series, measure, received);
        for (SeriesKey sibling : feed.selector().siblings(series)) {
            if (!cells.contains(sibling) && room.admit(sibling, received, false)) {
                cells.row(sibling, measure, received);
            }
        }
        return true;
    }

    /** Deletes windows that are no longer kept, until the changes weigh {@code limit}; tells whether it finished. */
    boolean sweep(Feed feed, long now, long limit) {
        long earliest = feed.windows().earliest(now, feed.windows().keep());
        List<FeedKey.Cell> old = new ArrayList<>();
        long room = (limit - cells.weight()) / Cells.CELL_WEIGHT;
        for (Map.Entry<SeriesKey, FeedTable.Series> series :
                cells.table().series().entrySet()) {
            for (LongIterator windows = series.getValue().windows().keySet().iterator();
                    windows.hasNext() && old.size() < room; ) {
                long window = windows.nextLong();
                if (window < earliest) {
                    old.add(new FeedKey.Cell(id, series.getKey(), window));
                }
            }
        }
        old.forEach(cell -> cells.delete(cell.series(), cell.window()));
        moved |= !old.isEmpty();
        return old.size() < room;
    }

    boolean moved() {
        return moved;
    }

    long weight() {
        return cells.weight();
    }

    /** The status goes last: a view applies the cells when it comes. */
    void drain(String topic, Catalog.Revision revision, List<Output> out) {
        if (revision.wanted()) {
            cells.changed()
                    .forEach((series, row) -> Publication.of(
                                    revision.feed(),
                                    series,
                                    row.total,
                                    cells.table().get(series))
                            .ifPresent(out::add));
        }
        drainCells(topic, out);
        out.add(record(topic, new FeedKey.OfFeed(id), new FeedStatus(skipped, overflow, progress).toBytes()));
    }

    /**
     * Deletes a commit's worth of a dropped revision, and tells whether that was the last. A total goes after its windows,
     * so that what is left is whole for an owner that has yet to hear of the drop.
     */
    boolean erase(String topic, List<Output> out) {
        cells.discardChanges();
        cells.table().series().entrySet().stream()
                .flatMap(series -> LongStream.concat(
                                series.getValue().windows().keySet().longStream(), LongStream.of(Windows.TOTAL))
                        .mapToObj(window -> new FeedKey.Cell(id, series.getKey(), window)))
                .limit(ERASED_AT_ONCE)
                .toList()
                .forEach(cell -> cells.delete(cell.series(), cell.window()));
        drainCells(topic, out);
        boolean done = cells.table().series().isEmpty();
        if (done) {
            out.add(record(topic, new FeedKey.OfFeed(id), null));
        }
        return done;
    }

    private void drainCells(String topic, List<Output> out) {
        cells.drain((series, window, value) -> out.add(record(topic, new FeedKey.Cell(id, series, window), value)));
        moved = false;
    }

    private Output record(String topic, FeedKey key, byte @Nullable [] value) {
        return new Output(topic, TopicNames.feedPartition(id.name()), key.toBytes(), value);
    }
}
