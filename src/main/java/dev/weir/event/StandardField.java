package dev.weir.event;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The fields that Weir looks for in every event, and lifts into its envelope. */
public enum StandardField {
    USER,
    HOST,
    NAME,
    TIME,
    ID,
    SERVICE,
    LEVEL,
    MESSAGE,
    VALUE,
    KIND,
    LABELS;

    private final String word = name().toLowerCase(Locale.ROOT);

    /** Whether a metric of this {@link #KIND} only rises, so that its value is never negative. */
    public static boolean onlyRises(String kind) {
        return kind.equals("counter") || kind.equals("cumulative") || kind.equals("sum");
    }

    /** The field's name in an envelope, a config and a query. */
    public String word() {
        return word;
    }

    public static List<String> words() {
        return Arrays.stream(values()).map(StandardField::word).toList();
    }
}
