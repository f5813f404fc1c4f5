package dev.weir.merge;

import static java.util.Objects.requireNonNull;

import dev.weir.feed.Accrual;
import dev.weir.feed.Catalog;
import dev.weir.feed.Family;
import dev.weir.feed.Feed;
import dev.weir.feed.FeedTable;
import dev.weir.feed.Labels;
import dev.weir.feed.Measure;
import dev.weir.feed.Selector;
import dev.weir.feed.SeriesKey;
import dev.weir.feed.Tally;
import dev.weir.feed.Windows;
import dev.weir.task.Decoder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides which series a revision has room for, and retires idle ones to make it. The cap holds for each group: a
 * metric, or the whole of any other feed. Series that stand for overflow or retired ones take no room.
 */
final class Admission {
    /** What a revision's values may weigh, with the memory that it takes to scrape them. */
    static final long MAX_BYTES = 256 << 20;

    private static final int LINE_BYTES = 40;
    private static final int SCRAPE_COPIES = 3;
    private static final int MAX_METRICS = 10_000;
    private static final long IDLE_MILLIS = Duration.ofDays(1).toMillis();
    private static final long SEARCH_EVERY_MILLIS = Duration.ofMinutes(1).toMillis();

    private static final class Group {
        final String kind;
        final List<String> scrapeNames;
        final Deque<SeriesKey> idle = new ArrayDeque<>();
        int size;

        Group(String kind, List<String> scrapeNames) {
            this.kind = kind;
            this.scrapeNames = scrapeNames;
        }
    }

    private final Selector selector;
    private final int maxSeries;
    private final Cells cells;
    private final Map<String, Group> groups = new HashMap<>();
    private final Set<String> scrapeNames = new HashSet<>();
    private final Deque<List<SeriesKey>> idleGroups = new ArrayDeque<>();
    private long scrapeBytes;
    private long nextSearch = Long.MIN_VALUE;

    Admission(Feed feed, Cells cells) {
        this.selector = feed.selector();
        this.maxSeries = feed.maxSeries();
        this.cells = cells;
        for (SeriesKey series : cells.table().series().keySet()) {
            if (!isNameless(series)) {
                count(series, open(series), isMarked(series) ? 0 : 1);
            }
        }
    }

    /** Whether this is a metric whose name another kind, another metric or a feed has taken. */
    boolean clashes(SeriesKey series, Catalog catalog) {
        Optional<Selector.Metric> metric = selector.metric(series);
        if (metric.isEmpty()) {
            return false;
        }
        Group group = groups.get(metric.get().name());
        return group == null
                ? namesOf(series).stream().anyMatch(name -> scrapeNames.contains(name) || catalog.isTaken(name))
                : !group.kind.equals(metric.get().kind())
                        || group.scrapeNames.stream().anyMatch(catalog::isTaken);
    }

    boolean isOverBudget() {
        return cells.table().bytes() + scrapeBytes >= MAX_BYTES;
    }

    /** Even the series that stand for others must stop growing somewhere. */
    boolean isFarOverBudget() {
        return cells.table().bytes() >= MAX_BYTES + MAX_BYTES / 8;
    }

    private void count(SeriesKey series, Group group, int change) {
        group.size += change;
        scrapeBytes +=
                (long) change * SCRAPE_COPIES * selector.measure(series).lines() * (LINE_BYTES + series.length());
    }

    /** Counts a new series in, if there is room or {@code mayRetire} allows making it. */
    boolean admit(SeriesKey series, long clock, boolean mayRetire) {
        if (!groups.containsKey(groupOf(series))) {
            while (groups.size() >= MAX_METRICS || isOverBudget()) {
                if (!mayRetire || !retireGroup(clock)) {
                    return false;
                }
            }
        }
        Group group = open(series);
        if (isMarked(series)) {
            return true;
        }
        while (group.size >= maxSeries || isOverBudget()) {
            if (!mayRetire || !retireOne(group, clock)) {
                return false;
            }
        }
        count(series, group, 1);
        return true;
    }

    /** Where the events of a series without room count. */
    SeriesKey overflowOf(SeriesKey series) {
        return groups.containsKey(groupOf(series))
                ? selector.marked(series, Labels.OVERFLOW)
                : selector.nameless(series, Labels.OVERFLOW);
    }

    /** The other totals that may have counted the runs of a series, while it had no room or before it retired. */
    List<Accrual> standIns(SeriesKey series) {
        return Stream.of(
                        selector.marked(series, Labels.OVERFLOW),
                        selector.marked(series, Labels.RETIRED),
                        selector.nameless(series, Labels.RETIRED))
                .filter(other -> !other.equals(series) && cells.contains(other))
                .map(other -> (Accrual) cells.row(other, selector.measure(other), 0).total)
                .toList();
    }

    private boolean retireOne(Group group, long clock) {
        search(clock);
        for (SeriesKey series = group.idle.poll(); series != null; series = group.idle.poll()) {
            if (isIdle(series, clock)) {
                move(series, selector.marked(series, Labels.RETIRED), clock);
                count(series, group, -1);
                return true;
            }
        }
        return false;
    }

    /** Frees a metric's name, once all its series are idle. */
    private boolean retireGroup(long clock) {
        search(clock);
        for (List<SeriesKey> all = idleGroups.poll(); all != null; all = idleGroups.poll()) {
            SeriesKey any = all.get(0);
            Group group = groups.get(groupOf(any));
            Set<SeriesKey> listed = new HashSet<>(all);
            if (group != null
                    && all.stream().allMatch(series -> isIdle(series, clock))
                    && all.stream().filter(series -> !isMarked(series)).count() == group.size
                    && Stream.of(Labels.OVERFLOW, Labels.RETIRED)
                            .map(mark -> selector.marked(any, mark))
                            .allMatch(marked -> listed.contains(marked) || !cells.contains(marked))) {
                all.forEach(series -> move(series, selector.nameless(series, Labels.RETIRED), clock));
                all.forEach(series -> count(series, group, isMarked(series) ? 0 : -1));
                groups.remove(groupOf(any));
                group.scrapeNames.forEach(scrapeNames::remove);
                return true;
            }
        }
        return false;
    }

    /** Lists what is idle, at most once a minute of arrival time, so that a flood of new series costs no more. */
    private void search(long clock) {
        if (clock < nextSearch) {
            return;
        }
        nextSearch = clock + SEARCH_EVERY_MILLIS;
        Map<String, List<SeriesKey>> idle = new HashMap<>();
        Set<String> active = new HashSet<>();
        for (SeriesKey series : cells.table().series().keySet()) {
            if (isIdle(series, clock)) {
                idle.computeIfAbsent(groupOf(series), name -> new ArrayList<>()).add(series);
            } else {
                active.add(groupOf(series));
            }
        }
        idleGroups.clear();
        groups.forEach((name, group) -> {
            List<SeriesKey> found = idle.getOrDefault(name, List.of());
            group.idle.clear();
            found.stream().filter(series -> !isMarked(series)).forEach(group.idle::add);
            if (!name.isEmpty() && !found.isEmpty() && !active.contains(name)) {
                idleGroups.add(found);
            }
        });
    }

    private boolean isIdle(SeriesKey series, long clock) {
        FeedTable.Series stored = cells.table().get(series);
        return stored != null && !cells.isChanged(series) && clock - stored.updated() > IDLE_MILLIS;
    }

    private void move(SeriesKey from, SeriesKey to, long clock) {
        FeedTable.Series stored = requireNonNull(cells.table().get(from));
        Measure measure = selector.measure(from);
        Tally retired = cells.row(to, measure, clock).total;
        if (retired instanceof Accrual runs) {
            runs.inherit(stored.total(), !isNameless(to));
        } else if (measure.mixes()) {
            // Otherwise it is one sender's running total, which comes back whole if the sender does.
            retired.merge(new Decoder(measure.pooled(stored.total())));
        }
        for (long window : stored.windows().keySet().toLongArray()) {
            cells.addToWindow(to, measure, clock, window, stored.windows().get(window));
            cells.delete(from, window);
        }
        cells.delete(from, Windows.TOTAL);
    }

    private Group open(SeriesKey series) {
        return groups.computeIfAbsent(groupOf(series), name -> {
            Group group =
                    new Group(selector.metric(series).map(Selector.Metric::kind).orElse(""), namesOf(series));
            scrapeNames.addAll(group.scrapeNames);
            return group;
        });
    }

    private List<String> namesOf(SeriesKey series) {
        return selector.metric(series)
                .map(metric -> Family.names(selector.measure(series).families(metric.name())))
                .orElse(List.of());
    }

    private String groupOf(SeriesKey series) {
        return selector.metric(series).map(Selector.Metric::name).orElse("");
    }

    private boolean isMarked(SeriesKey series) {
        return selector.isMarked(series, Labels.OVERFLOW) || selector.isMarked(series, Labels.RETIRED);
    }

    private boolean isNameless(SeriesKey series) {
        return Labels.isMark(groupOf(series));
    }
}
