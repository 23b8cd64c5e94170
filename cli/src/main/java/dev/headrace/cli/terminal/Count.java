package dev.headrace.cli.terminal;

import java.util.List;
import java.util.Locale;

/** A number of things, for a sentence. */
public final class Count {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");

    private Count() {}

    public static String of(long count, String thing) {
        return count + " " + thing + (count == 1 ? "" : "s");
    }

    public static String ofBytes(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int unit = Math.min(UNITS.size(), (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        return String.format(Locale.ROOT, "%.1f %s", bytes / (double) (1L << (10 * unit)), UNITS.get(unit - 1));
    }
}
